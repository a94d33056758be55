#include "detect/paths/resolve.h"

#include <string.h>

#include "base/directory.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"

static bool has_only_dots(const char *path) {
    return !path[strspn(path, "./")];
}

/* "." exists below every root, so it resolves only from the first. */
be_path_match be_match_entry(const be_resolver *resolver, const be_root *root, const char *entry) {
    if (has_only_dots(entry) && !be_is_same_directory(root, resolver->roots.items))
        return (be_path_match){};
    const be_path_match match = be_match_root(resolver->arena, root, entry);
    return match.path && root->is_for_lists_only && !be_is_image_list(match.path) ? (be_path_match){} : match;
}

static bool has_match(const be_resolver *resolver, const be_split *split) {
    for (size_t i = 0; i < split->count; i++)
        for (size_t r = 0; r < resolver->roots.count; r++)
            if (be_match_entry(resolver, &resolver->roots.items[r], split->entries[i]).path)
                return true;
    return false;
}

/* An absolute entry is no evidence for `path`. */
static bool has_data_below_path(const be_resolver *resolver) {
    const be_yolo_config *config = resolver->config;
    for (const be_split *split = config->splits; split < config->splits + config->split_count; split++)
        if ((split->is_standard || !config->splits->is_standard) && !be_is_absolute_path(split->entries[0]) &&
            has_match(resolver, split))
            return true;
    return false;
}

bool be_has_standard_split(const be_resolver *resolver) {
    const be_yolo_config *config = resolver->config;
    for (const be_split *split = config->splits; split < config->splits + config->split_count; split++)
        if (split->is_standard && has_match(resolver, split))
            return true;
    return false;
}

static void add_dataset_root(be_resolver *resolver, const char *base, const char *path) {
    be_add_dataset_root(&resolver->roots, resolver->arena,
                        *path ? be_make_child_path(resolver->arena, base, path) : base,
                        resolver->config->is_darknet ? BE_DROP_DARKNET : BE_DROP_RELATIVE);
}

/* Adds each suffix of another machine's `path` that exists below `base`. */
static void add_suffix_roots(be_resolver *resolver, const char *base, const char *path) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (slash[1] && slash[1] != '/')
            add_dataset_root(resolver, base, slash + 1);
}

static void find_roots_below_option(be_resolver *resolver, const char *path) {
    if (path && !be_is_absolute_path(path)) {
        add_dataset_root(resolver, resolver->root_option, path);
        if (has_data_below_path(resolver))
            return;
        resolver->roots.count = 0;
    }
    add_dataset_root(resolver, resolver->root_option, "");
    if (path && be_is_absolute_path(path))
        add_suffix_roots(resolver, resolver->root_option, path);
    /* An image list can stay beside the dataset file while its lines start from --root. */
    size_t index = resolver->roots.count;
    add_dataset_root(resolver, resolver->directory, "");
    while (index < resolver->roots.count)
        resolver->roots.items[index++].is_for_lists_only = true;
}

/* Whether `path` resolves. A directory that exists and is empty resolves too, so that its data is reported
 * missing, unless any machine has it: "..", or a top-level directory such as /content. */
static bool add_declared_roots(be_resolver *resolver, const char *path, const char *parent) {
    be_arena *arena = resolver->arena;
    if (be_is_absolute_path(path)) {
        add_dataset_root(resolver, path, "");
        const char *slash = strchr(path + 1, '/');
        return resolver->roots.count && ((slash && slash[1]) || has_data_below_path(resolver));
    }
    const char *const bases[] = {resolver->directory, parent, "."};
    for (size_t i = 0; i < BE_COUNT(bases); i++)
        add_dataset_root(resolver, bases[i], path);
    if (has_data_below_path(resolver))
        return true;
    if (has_only_dots(path))
        return false;
    /* Ultralytics' datasets directory is in or beside the project. */
    for (size_t i = 0; i < BE_COUNT(bases); i++) {
        add_dataset_root(resolver, be_make_child_path(arena, bases[i], "datasets"), path);
        add_dataset_root(resolver, be_make_child_path(arena, be_get_parent_path(arena, bases[i]), "datasets"),
                         path);
    }
    const be_root config_root = {resolver->directory, be_get_real_path(arena, resolver->directory),
                                 BE_DROP_RELATIVE, false};
    const char *directory_path = be_make_path(arena, "%s/", path);
    add_dataset_root(resolver, config_root.directory,
                     directory_path + be_get_dropped_prefix_length(&config_root, directory_path));
    return resolver->roots.count;
}

void be_find_roots(be_resolver *resolver) {
    const char *path = resolver->config->path,
               *parent = be_get_parent_path(resolver->arena, resolver->directory);
    be_roots *roots = &resolver->roots;
    roots->count = 0;
    if (resolver->root_option) {
        find_roots_below_option(resolver, path);
        return;
    }
    if (path && add_declared_roots(resolver, path, parent))
        return;
    resolver->ignores_path = path;
    roots->count = 0;
    add_dataset_root(resolver, resolver->directory, "");
    if (path && !be_is_absolute_path(path))
        return;
    be_add_root(roots, resolver->arena, parent, BE_DROP_ABSOLUTE);
    if (path) {
        add_suffix_roots(resolver, resolver->directory, path);
        add_suffix_roots(resolver, parent, path);
    } else {
        be_add_root(roots, resolver->arena, ".", BE_DROP_NONE);
    }
}

/* The number of leading entries that resolve from the root. */
static size_t count_matches(const be_resolver *resolver, const be_root *root, const be_split *split) {
    size_t count = 0;
    while (count < split->count && be_match_entry(resolver, root, split->entries[count]).path)
        count++;
    return count;
}

/* A directory without labels, such as a repository's `images` or `test`, is not a second candidate. */
static bool has_labels(const be_resolver *resolver, const be_root *root, const be_split *split) {
    for (size_t i = 0; i < split->count; i++) {
        const char *path = be_match_entry(resolver, root, split->entries[i]).path;
        if (path && (be_path_is_file(path) || resolver->has_labels(resolver->arena, path)))
            return true;
    }
    return false;
}

static bool is_same_data(be_arena *arena, const char *a, const char *b) {
    return a && b &&
           (strcmp(a, b) == 0 || strcmp(be_get_data_identity(arena, a), be_get_data_identity(arena, b)) == 0);
}

/* The first entry that resolves from `root` to other data than it does from `other`, or NULL. */
static const char *find_difference(const be_resolver *resolver, const be_root *root, const be_root *other,
                                   const be_split *split) {
    for (size_t i = 0; i < split->count; i++) {
        const char *path = be_match_entry(resolver, root, split->entries[i]).path;
        if (path &&
            !is_same_data(resolver->arena, path, be_match_entry(resolver, other, split->entries[i]).path))
            return split->entries[i];
    }
    return NULL;
}

/* The first root that resolves the whole split, with labels if any does. */
static const be_root *find_first_root(const be_resolver *resolver, const be_split *split) {
    const be_root *unlabeled = NULL;
    for (const be_root *root = resolver->roots.items; root < resolver->roots.items + resolver->roots.count;
         root++)
        if (count_matches(resolver, root, split) == split->count) {
            if (has_labels(resolver, root, split))
                return root;
            unlabeled = unlabeled ? unlabeled : root;
        }
    return unlabeled;
}

/* A value of --root under which `entry` resolves as it does from `root`. */
static const char *find_root_option(const be_resolver *resolver, const be_root *root, const be_split *split,
                                    const char *entry) {
    be_arena *arena = resolver->arena;
    const char *const values[] = {root->directory, be_get_parent_path(arena, root->directory),
                                  resolver->directory, be_get_parent_path(arena, resolver->directory), "."};
    for (size_t i = 0; i < BE_COUNT(values); i++) {
        be_resolver candidate = *resolver;
        candidate.root_option = values[i];
        be_find_roots(&candidate);
        const be_root *candidate_root = find_first_root(&candidate, split);
        if (candidate_root && is_same_data(arena, be_match_entry(&candidate, candidate_root, entry).path,
                                           be_match_entry(resolver, root, entry).path))
            return values[i];
    }
    return root->directory;
}

static bool check_unique_root(const be_resolver *resolver, const be_root *root, const be_split *split,
                              boxeval_error *error) {
    const be_root *end = resolver->roots.items + resolver->roots.count;
    for (const be_root *other = root + 1; other < end && !resolver->root_option; other++) {
        const char *entry = find_difference(resolver, other, root, split);
        if (entry && count_matches(resolver, other, split) == split->count &&
            has_labels(resolver, other, split))
            return be_fail(
                error,
                "%s: \"%s\" of the split \"%s\" is ambiguous; pass --root %s for %s, or --root %s for %s",
                resolver->file, entry, split->name, find_root_option(resolver, root, split, entry),
                be_match_entry(resolver, root, entry).path, find_root_option(resolver, other, split, entry),
                be_match_entry(resolver, other, entry).path);
    }
    return true;
}

/* A split that is missing from its dataset must not be taken from a later root, which is another dataset. */
static bool check_same_dataset(const be_resolver *resolver, const be_root *root, const be_split *split,
                               boxeval_error *error) {
    const be_yolo_config *config = resolver->config;
    const char *entry = split->entries[0];
    for (const be_root *earlier = resolver->roots.items; !be_is_same_directory(earlier, root); earlier++)
        for (const be_split *other = config->splits; other < config->splits + config->split_count; other++) {
            const char *other_entry =
                other->is_standard || other == split ? find_difference(resolver, earlier, root, other) : NULL;
            if (other_entry && has_labels(resolver, earlier, other))
                return be_fail(error,
                               "%s: the split \"%s\" has %s, but the split \"%s\" resolves only from another "
                               "directory, to %s; restore the missing data, or pass --root %s for the latter",
                               resolver->file, other->name,
                               be_match_entry(resolver, earlier, other_entry).path, split->name,
                               be_match_entry(resolver, root, entry).path,
                               find_root_option(resolver, root, split, entry));
        }
    return true;
}

static bool fail_missing_split(const be_resolver *resolver, const be_split *split, boxeval_error *error) {
    const be_roots *roots = &resolver->roots;
    size_t index = 0;
    for (size_t r = 0; r < roots->count; r++) {
        const size_t match_count = count_matches(resolver, &roots->items[r], split);
        index = BE_MAX(index, match_count);
    }
    const char *entry = split->entries[BE_MIN(index, split->count - 1)];
    const bool is_absolute = be_is_absolute_path(entry);
    be_string_buffer tried_paths = {};
    be_intern unique_paths = {};
    if (is_absolute)
        be_string_appendf(&tried_paths, "%s and its suffixes below ", entry);
    for (const be_root *root = roots->items; root < roots->items + roots->count; root++) {
        const char *path = is_absolute ? root->directory
                                       : be_join_root(resolver->arena, root, entry,
                                                      be_get_dropped_prefix_length(root, entry));
        const size_t unique_count = unique_paths.count;
        if (root->is_for_lists_only || (is_absolute && root->mode == BE_DROP_NONE))
            continue;
        tried_paths.failed |= be_intern_add(&unique_paths, path, strlen(path)) == BE_NONE;
        if (unique_paths.count > unique_count)
            be_string_appendf(&tried_paths, "%s%s", unique_count ? ", " : "", path);
    }
    if (resolver->ignores_path)
        be_string_appendf(&tried_paths, " (`path` \"%s\" does not resolve)", resolver->config->path);
    (void)be_fail(
        error,
        "%s: cannot find \"%s\" of the split \"%s\", nor its labels; correct `%s`, or restore the data. "
        "If the dataset is in another directory, pass that as --root. Tried %s",
        resolver->file, entry, split->name, split->name, be_string_get(&tried_paths));
    resolver->arena->failed |= tried_paths.failed;
    be_string_free(&tried_paths);
    be_intern_free(&unique_paths);
    return false;
}

const be_root *be_resolve_split(const be_resolver *resolver, const be_split *split, boxeval_error *error) {
    const be_root *root = find_first_root(resolver, split);
    bool ok = root ? check_unique_root(resolver, root, split, error) &&
                         check_same_dataset(resolver, root, split, error)
                   : fail_missing_split(resolver, split, error);
    if (resolver->arena->failed)
        ok = be_fail_memory(error);
    return ok ? root : NULL;
}
