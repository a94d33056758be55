#include "formats/yolo/yolo.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "formats/class_names.h"

#include "detect/paths/label_paths.h"
#include "detect/splits.h"
#include "formats/text/label_files.h"
#include "formats/yolo/config.h"
#include "formats/yolo/label_pairs.h"
#include "formats/yolo/skeleton.h"
#include "formats/yolo/splits.h"

typedef struct listing_job {
    const char *directory; /* NULL if there is none */
    be_listing files;
    boxeval_error error;
} listing_job;

/* Never stops the other job, so that the error shown does not depend on timing. */
static bool run_listing_job(void *context, size_t task, unsigned) {
    listing_job *job = (listing_job *)context + task;
    if (job->directory)
        (void)be_list_directory(&job->files, job->directory, true, &job->error);
    return true;
}

static bool pair_directory(be_label_pairs *pairs, const char *directory, unsigned thread_count,
                           boxeval_error *error) {
    listing_job jobs[] = {{.directory = be_path_is_directory(directory) ? directory : NULL},
                          {.directory = be_find_label_directory(&pairs->arena, directory)}};
    listing_job *images = &jobs[0], *labels = jobs[1].directory ? &jobs[1] : images;
    pairs->has_label_directory |= jobs[1].directory != NULL;
    be_parallel_for(thread_count, BE_COUNT(jobs), run_listing_job, jobs);
    *error = images->error.status ? images->error : labels->error;
    const bool ok =
        !error->status && be_pair_directories(pairs, directory, &images->files, &labels->files, error);
    for (size_t i = 0; i < BE_COUNT(jobs); i++)
        be_listing_free(&jobs[i].files);
    return ok;
}

/* Darknet's `names` resolves as the splits do. */
static bool read_darknet_names(be_dataset *dataset, const be_resolver *resolver, const be_root *root,
                               be_yolo_config *config, boxeval_error *error) {
    const char *path = be_match_root(resolver->arena, root, config->names_path).path;
    for (size_t i = 0; i < resolver->roots.count && !path; i++)
        path = be_match_root(resolver->arena, &resolver->roots.items[i], config->names_path).path;
    if (!path)
        path = be_make_child_path(resolver->arena, resolver->directory, be_get_basename(config->names_path));
    if (resolver->arena->failed)
        return be_fail_memory(error);
    if (!be_path_is_file(path))
        return be_fail(error, "%s: cannot find the list of names \"%s\"; put it beside this file",
                       resolver->file, config->names_path);
    return be_dataset_add_input_file(dataset, path, error) &&
           be_read_class_names(path, NULL, resolver->arena, &config->classes.names, &config->classes.count,
                               error);
}

/* Roboflow's validation split, copied out of its export: data.yaml with a flat `labels` directory beside it.
 */
static bool is_copied_split(const be_resolver *resolver, const be_split *split) {
    if (resolver->config->path || resolver->root_option || !be_is_requested_split(split->name, NULL) ||
        split->count > 1 || strncmp(split->entries[0], "../", 3) != 0 || be_has_standard_split(resolver))
        return false;
    be_listing files = {};
    boxeval_error error = {};
    const bool is_flat =
        be_list_directory(&files, be_make_child_path(resolver->arena, resolver->directory, "labels"), false,
                          &error) &&
        files.count && !files.has_directories;
    resolver->arena->failed |= error.status == BOXEVAL_ERROR_MEMORY;
    be_listing_free(&files);
    return is_flat;
}

static bool pair_entry(be_dataset *dataset, be_label_pairs *pairs, be_split_guard *guard, const char *entry,
                       be_path_match match, unsigned thread_count, boxeval_error *error) {
    be_arena *arena = &pairs->arena;
    const bool is_list = be_is_image_list(match.path);
    const char *labels = is_list ? NULL : be_find_label_directory(arena, match.path);
    const char *resolved_path = guard->split->count > 1 ? guard->root->directory
                                : labels                ? labels
                                                        : match.path;
    if (!dataset->resolved_path && !(dataset->resolved_path = be_copy_path(&dataset->arena, resolved_path)))
        return be_fail_memory(error);
    if (is_list)
        return be_dataset_add_input_file(dataset, match.path, error) &&
               be_pair_list(pairs, match.path, guard, SIZE_MAX, error);
    if (be_path_is_image(match.path) && !be_path_is_directory(match.path))
        return be_add_pair(pairs, be_pair_image(pairs, arena, match.path), error);
    const size_t previous_count = pairs->count;
    return pair_directory(pairs, match.path, thread_count, error) &&
           (pairs->count > previous_count || be_fail(error,
                                                     "%s: \"%s\" of the split \"%s\" has neither images nor "
                                                     "labels; restore the data. Tried %s%s%s",
                                                     guard->resolver->file, entry, guard->split->name,
                                                     match.path, labels ? ", " : "", labels ? labels : ""));
}

/* The images are backgrounds, as in Ultralytics, unless label files next to an `images` directory may belong
 * to them. */
static bool accept_unlabeled_entry(be_dataset *dataset, be_arena *arena, const be_split_guard *guard,
                                   const char *entry, const char *image_directory, size_t image_count,
                                   boxeval_error *error) {
    const char *parent = be_get_parent_path(arena, image_directory);
    if (strcmp(be_get_basename(image_directory), "images") == 0 &&
        be_contains_file(arena, parent, be_is_label_file))
        return be_fail(
            error,
            "%s: \"%s\" of the split \"%s\" has %zu image%s and no label file for any, but %s has other text "
            "files; move the labels to a `labels` directory there. For background images, leave it empty",
            guard->resolver->file, entry, guard->split->name, image_count, be_pluralize(image_count), parent);
    be_add_note(&dataset->notes, BE_CODE_IMAGES_WITHOUT_ANNOTATIONS, image_count,
                "an entry of the split has %zu image%s and no labels directory; counted as background",
                image_count, be_pluralize(image_count));
    return true;
}

/* Without a label file or a labels directory, the images from index `first` may be backgrounds or may have
 * lost their labels. */
static bool has_entry_labels(be_label_pairs *pairs, size_t first, const char *image_directory) {
    for (size_t i = first; i < pairs->count; i++)
        if (pairs->items[i].label)
            return true;
    return be_find_label_directory(&pairs->arena, image_directory);
}

static bool pair_entries(be_dataset *dataset, be_label_pairs *pairs, be_split_guard *guard,
                         unsigned thread_count, boxeval_error *error) {
    const be_split *split = guard->split;
    if (!be_check_distinct_entries(guard, error))
        return false;
    for (size_t i = 0; i < split->count; i++) {
        const char *entry = split->entries[i];
        const be_path_match match = be_match_root(&pairs->arena, guard->root, entry);
        const size_t first = pairs->count;
        if (!match.path) /* it resolved earlier */
            return be_fail_system(error, "read", entry);
        if (!be_check_split_guard(guard, entry, match, error) ||
            !pair_entry(dataset, pairs, guard, entry, match, thread_count, error))
            return false;
        if (split->count == 1 || be_path_is_image(entry) || pairs->count == first)
            continue;
        const char *directory = be_is_image_list(match.path)
                                    ? be_get_parent_path(&pairs->arena, pairs->items[first].image)
                                    : match.path;
        if (!has_entry_labels(pairs, first, directory) &&
            !accept_unlabeled_entry(dataset, &pairs->arena, guard, entry, directory, pairs->count - first,
                                    error))
            return false;
    }
    return true;
}

static bool check_complete(const be_label_pairs *pairs, const be_split_guard *guard,
                           const be_options *options, boxeval_error *error) {
    const char *file = guard->resolver->file, *name = guard->split->name;
    bool has_labels = options->allow_no_objects && pairs->has_label_directory;
    bool has_images = false;
    for (size_t i = 0; i < pairs->count; i++) {
        has_labels |= pairs->items[i].label != NULL;
        has_images |= pairs->items[i].image_exists;
    }
    if (!has_labels)
        return be_fail(
            error,
            "%s: the split \"%s\" has %zu image%s and no label file for any; put NAME.txt beside each "
            "image, or in a `labels` directory that mirrors `images`",
            file, name, pairs->count, be_pluralize(pairs->count));
    const be_examples *orphans = &pairs->orphan_labels, *missing = &pairs->missing_images;
    const size_t missing_count = orphans->count + missing->count, total = pairs->count + orphans->count;
    if ((!has_images && options->allow_no_objects) || 2 * missing_count <= total)
        return true;
    (void)be_fail(
        error,
        "%s: %zu of the %zu images of the split \"%s\" are missing: %s (%s); restore the images, or %s", file,
        missing_count, total, name,
        orphans->count > missing->count ? "there are label files without an image"
                                        : "listed images have neither a file nor labels",
        orphans->count > missing->count ? orphans->text : missing->text,
        orphans->count > missing->count ? "give the labels directory itself, where every label file counts"
        : has_images                    ? "remove them from the list"
                                        : "their label files; a background image needs an empty one");
    return be_record_error(options->error_list, BE_CODE_MISSING_IMAGES, error);
}

static bool read_split(be_dataset *dataset, be_label_pairs *pairs, const be_resolver *resolver,
                       be_yolo_config *config, const be_split *split, const be_options *options,
                       boxeval_error *error) {
    const be_split copied_split = {split->name, (const char *[]){"images"}, 1, true};
    be_split_guard guard = {
        .resolver = resolver, .split = split, .root = be_resolve_split(resolver, split, error)};
    if (!guard.root && is_copied_split(resolver, split)) {
        guard = (be_split_guard){.resolver = resolver, .split = &copied_split, .root = resolver->roots.items};
        be_add_note(
            &dataset->notes, BE_CODE_SPLIT_NOT_FOUND, 1,
            "no split's directory exists, so the labels directory beside the dataset file is read as \"%s\"",
            split->name);
    }
    if (!guard.root)
        return pairs->arena.failed ? be_fail_memory(error) : false;
    be_add_note(
        &dataset->notes, BE_CODE_PATH_NOT_FOUND,
        resolver->ignores_path && !be_is_absolute_path(config->path) &&
            !be_is_absolute_path(split->entries[0]),
        "the dataset file's relative `path` does not resolve, so the splits start from the file's directory");
    if ((config->names_path && !read_darknet_names(dataset, resolver, guard.root, config, error)) ||
        !(be_declare_classes(dataset, &config->classes, error) || be_fail_at(error, "%s", resolver->file)))
        return false;
    if (!pair_entries(dataset, pairs, &guard, options->runtime.threads, error))
        return pairs->arena.failed ? be_fail_memory(error) : false;
    be_row_format format = {.is_yolo = true, .class_count = config->classes.count};
    return (be_declare_skeleton(dataset, &format, config, options, error) ||
            be_fail_at(error, "%s", resolver->file)) &&
           check_complete(pairs, &guard, options, error) &&
           be_read_pairs(dataset, pairs, format, options, error);
}

bool be_read_yolo(be_dataset *dataset, const be_input *input, const be_options *options,
                  boxeval_error *error) {
    const char *name = input->source->name;
    if (!dataset->instances.is_ground_truth)
        return be_fail(error, "%s: this describes a dataset, not predictions; give the ground truth first",
                       name);
    be_label_pairs pairs = {};
    be_yolo_config config;
    be_resolver resolver = {.arena = &pairs.arena,
                            .config = &config,
                            .file = name,
                            .directory = be_get_parent_path(&pairs.arena, input->path),
                            .root_option = options->root,
                            .has_labels = be_has_labels};
    bool ok = be_read_config(input, &pairs.arena, &config, error);
    if (ok) {
        be_find_roots(&resolver);
        ok = !resolver.roots.is_truncated || be_fail(error,
                                                     "%s: `path` matches too many nested directories; set it "
                                                     "to the dataset's directory on this machine",
                                                     name);
    }
    if (ok) {
        const be_split *split = be_choose_split(dataset, &resolver, options->split, error);
        ok = split && read_split(dataset, &pairs, &resolver, &config, split, options, error);
    }
    be_label_pairs_free(&pairs);
    return ok;
}
