#include "formats/split_directories.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "detect/splits.h"
#include "formats/reader.h"
#include "formats/text/label_files.h"

bool be_is_annotation_file(const char *path) {
    static const char *const extensions[] = {".json", ".jsonl", ".ndjson", ".odgt", ".xml", ".csv", ".tsv"};
    if (strcmp(be_get_basename(path), "results.csv") == 0) /* a training run's log */
        return false;
    for (size_t i = 0; i < BE_COUNT(extensions); i++)
        if (be_path_has_extension(path, extensions[i]))
            return true;
    return be_path_has_extension(path, ".gz") && !be_has_content_extension(path, ".txt") &&
           !be_has_content_extension(path, ".tar");
}

static const char *get_kind(const char *name) {
    return be_find_split_kind(name, strlen(name));
}

static bool has_annotations(be_arena *arena, const char *directory) {
    return be_has_labels(arena, directory) || be_contains_file(arena, directory, be_is_annotation_file);
}

static bool is_json_file(const char *path) {
    return be_has_content_extension(path, ".json");
}

/* The subdirectories of one directory, as candidates for splits. */
typedef struct split_parent {
    be_listing children;
    bool is_mirror; /* `labels` or `images`, where every subdirectory is a split if one is */
    be_directory_statistics statistics;
} split_parent;

static bool has_splits(split_parent *parent, be_arena *arena, const char *name, const char *requested) {
    be_directory_statistics *statistics = &parent->statistics;
    for (size_t i = 0; i < parent->children.count; i++) {
        const char *path = parent->children.paths[i], *child = be_get_basename(path), *kind = get_kind(child);
        const bool is_requested = requested && be_casecmp(child, requested) == 0;
        if (is_requested && !kind)
            return true;
        if (!kind)
            continue;
        const bool is_split_word = be_find_split_word(child, strlen(child));
        be_add_split_kind(&statistics->kinds, kind);
        statistics->has_split_word |= is_split_word;
        statistics->has_validation |= be_is_requested_split(kind, NULL);
        statistics->has_data = statistics->has_data || (parent->is_mirror && is_split_word) || is_requested ||
                               has_annotations(arena, path);
    }
    return be_has_split_directories(statistics, name, requested);
}

/* A run directory beside the splits has labels too, but no `images`. */
static bool is_split_directory(const split_parent *parent, be_arena *arena, const char *path) {
    return get_kind(be_get_basename(path)) || parent->is_mirror ||
           (parent->statistics.has_validation ||
                    be_path_is_directory(be_make_child_path(arena, path, "labels"))
                ? be_path_is_directory(be_make_child_path(arena, path, "images"))
                : be_contains_file(arena, path, be_is_label_file));
}

static int compare_split_order(const void *a, const void *b) {
    const char *x = be_get_basename(*(const char *const *)a), *y = be_get_basename(*(const char *const *)b);
    const int order = be_refers_to_split(y, "val") - be_refers_to_split(x, "val");
    return order ? order : strcmp(x, y);
}

static bool choose_child(be_dataset *dataset, be_arena *arena, split_parent *parent, const char *directory,
                         const char *requested, boxeval_error *error) {
    be_listing *children = &parent->children;
    qsort(children->paths, children->count, sizeof *children->paths, compare_split_order);
    size_t split_count = 0;
    be_split_choice choice = {};
    for (size_t i = 0; i < children->count; i++) {
        const char *path = children->paths[i];
        be_compare_split_name(&choice, be_get_basename(path), i, requested ? requested : "val");
        if (!is_split_directory(parent, arena, path))
            continue;
        split_count++;
        if (!has_annotations(arena, path))
            be_add_missing_split(dataset, be_get_basename(path));
        else if (!be_dataset_add_split_name(dataset, be_get_basename(path), error))
            return false;
    }
    if (arena->failed)
        return be_fail_memory(error);
    const char *child = choice.match_count == 1 ? be_get_basename(children->paths[choice.index]) : NULL;
    if (child)
        return (dataset->split = be_dataset_copy_name(dataset, child, strlen(child), error));
    if (!dataset->split_name_count)
        return be_fail(error, "%s: no split's directory contains labels; give the directory that does",
                       directory);
    /* One split with data is not the default if a second split has no labels. */
    return be_select_split(dataset, requested || split_count == 1 ? requested : "val", directory, error);
}

bool be_choose_split_directory(be_dataset *dataset, be_arena *arena, const char *directory,
                               const char *requested, const char **split_directory, boxeval_error *error) {
    static const char *const subdirectories[] = {"labels", "images", NULL};
    const char *name = be_get_basename(be_get_real_path(arena, directory));
    bool ok = true;
    *split_directory = NULL;
    for (size_t i = 0; i < BE_COUNT(subdirectories) && ok && !*split_directory; i++) {
        const char *path =
            subdirectories[i] ? be_make_child_path(arena, directory, subdirectories[i]) : directory;
        split_parent parent = {.is_mirror = subdirectories[i] || be_casecmp(name, "labels") == 0 ||
                                            be_casecmp(name, "images") == 0};
        if (!be_path_is_directory(path))
            continue;
        ok = be_list_subdirectories(&parent.children, path, error);
        if (ok && has_splits(&parent, arena, name, requested) &&
            (ok = choose_child(dataset, arena, &parent, directory, requested, error)))
            *split_directory = be_make_child_path(arena, path, dataset->split);
        be_listing_free(&parent.children);
    }
    return ok;
}

bool be_find_annotation_directory(be_arena *arena, const char *directory, const char **path,
                                  boxeval_error *error) {
    const char *candidate = be_make_child_path(arena, directory, "annotations");
    *path = NULL;
    if (!be_path_is_directory(candidate) || !be_contains_file(arena, candidate, is_json_file))
        return true;
    be_listing children = {};
    const bool ok = be_list_subdirectories(&children, directory, error);
    bool is_only_source = ok;
    for (size_t i = 0; is_only_source && i < children.count; i++) {
        const char *name = be_get_basename(children.paths[i]);
        const bool may_have_splits =
            get_kind(name) || be_casecmp(name, "labels") == 0 || be_casecmp(name, "images") == 0;
        is_only_source = strcmp(name, "Annotations") != 0 &&
                         !(may_have_splits && has_annotations(arena, children.paths[i]));
    }
    be_listing_free(&children);
    *path = is_only_source ? candidate : NULL;
    return ok;
}

const char *be_find_split_in_path(const char *path) {
    return be_find_split_kind(path, (size_t)(be_get_basename(path) - path));
}

bool be_check_single_split(const char *directory, const be_listing *files, be_path_predicate *is_read,
                           boxeval_error *error) {
    const char *first = NULL, *first_kind = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i], *kind = be_find_split_in_path(path + files->prefix_length);
        if (!kind || kind == first_kind || !is_read(path))
            continue;
        if (first)
            return be_fail(
                error,
                "%s: the directory contains several splits, as in %s and %s; give one dataset's or one "
                "split's directory",
                directory, first, path);
        first = path;
        first_kind = kind;
    }
    return true;
}
