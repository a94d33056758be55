#include "formats/yolo/splits.h"

#include "base/error.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "detect/splits.h"
#include "detect/thresholds.h"
#include "formats/reader.h"
#include "formats/text/label_files.h"
#include "formats/yolo/config.h"
#include "formats/yolo/label_pairs.h"

/* The first labels of a split, and whether it has images. */
typedef struct split_sample {
    const char *labels; /* the real path of a directory or file, or NULL */
    bool has_images;
} split_sample;

static split_sample sample_list(const be_resolver *resolver, const be_split *split, const be_root *root,
                                const char *list) {
    be_label_pairs pairs = {};
    be_split_guard guard = {.resolver = resolver, .split = split, .root = root};
    boxeval_error error = {};
    split_sample sample = {};
    (void)be_pair_list(&pairs, list, &guard, BE_IMAGE_LIST_SAMPLE_LINES, &error);
    for (size_t i = 0; i < pairs.count && !sample.labels; i++) {
        sample.has_images |= pairs.items[i].image_exists;
        if (pairs.items[i].label)
            sample.labels =
                be_make_path(resolver->arena, "%s", be_get_real_path(&pairs.arena, pairs.items[i].label));
    }
    resolver->arena->failed |= error.status == BOXEVAL_ERROR_MEMORY || pairs.arena.failed;
    be_label_pairs_free(&pairs);
    return sample;
}

static split_sample sample_split(const be_resolver *resolver, const be_split *split) {
    be_arena *arena = resolver->arena;
    const be_roots *roots = &resolver->roots;
    split_sample sample = {};
    for (size_t i = 0; i < split->count; i++)
        for (const be_root *root = roots->items; root < roots->items + roots->count; root++) {
            const char *path = be_match_entry(resolver, root, split->entries[i]).path;
            if (!path)
                continue;
            split_sample next = {};
            if (!be_is_image_list(path))
                next = (split_sample){be_has_labels(arena, path) ? be_get_data_identity(arena, path) : NULL,
                                      be_is_same_directory(root, roots->items) && split->is_standard &&
                                          be_contains_file(arena, path, be_path_is_image)};
            else if (split->is_standard || be_path_has_extension(path, ".txt"))
                next = sample_list(resolver, split, root, path);
            if (next.labels)
                return next;
            sample.has_images |= next.has_images;
        }
    return sample;
}

/* Test images often come without labels. Another key, such as `image_dir: images`, is not a split if it
 * contains one. */
static bool add_split_names(be_dataset *dataset, const be_resolver *resolver, const be_split *selected,
                            boxeval_error *error) {
    const char *standard_labels[BE_SPLIT_COUNT];
    size_t standard_count = 0;
    const be_yolo_config *config = resolver->config;
    for (const be_split *split = config->splits; split < config->splits + config->split_count; split++) {
        const split_sample sample = sample_split(resolver, split);
        bool is_split = sample.labels || (split->is_standard && sample.has_images &&
                                          !be_is_requested_split(split->name, "test"));
        for (size_t i = 0; is_split && !split->is_standard && i < standard_count; i++)
            is_split = !be_path_contains(sample.labels, standard_labels[i]);
        if (split->is_standard && sample.labels)
            standard_labels[standard_count++] = sample.labels;
        if (!is_split && split != selected) /* reading it reports the error */
            be_add_missing_split(dataset, split->name);
        if (is_split && !be_dataset_add_split_name(dataset, split->name, error))
            return false;
    }
    return !resolver->arena->failed || be_fail_memory(error);
}

static const be_split *find_split(const be_yolo_config *config, const char *requested) {
    be_split_choice choice = {};
    for (size_t i = 0; i < config->split_count; i++)
        be_compare_split_name(&choice, config->splits[i].name, i, requested);
    return choice.evidence >= BE_NAME_SYNONYM ? &config->splits[choice.index] : NULL;
}

const be_split *be_choose_split(be_dataset *dataset, const be_resolver *resolver, const char *requested,
                                boxeval_error *error) {
    const be_yolo_config *config = resolver->config;
    const be_split *split = find_split(config, requested);
    if (!add_split_names(dataset, resolver, split, error))
        return NULL;
    size_t standard_count = 0;
    while (standard_count < config->split_count && config->splits[standard_count].is_standard)
        standard_count++;
    if (!split && !requested && standard_count == 1 && !dataset->split_name_count)
        split = config->splits;
    if (split)
        return (dataset->split = be_dataset_copy_name(dataset, split->name, strlen(split->name), error))
                   ? split
                   : NULL;
    if (!dataset->split_name_count) {
        be_error_set(
            error, requested ? BOXEVAL_ERROR_USAGE : BOXEVAL_ERROR_INPUT,
            "%s: there is no split \"%.60s\", and no other split has data; declare one, or give the labels "
            "directory itself",
            resolver->file, requested ? requested : "val");
        return NULL;
    }
    /* One split with data is not the default if the file declares a second. */
    const bool has_default =
        !config->has_validation_key &&
        (standard_count == 0 ||
         (standard_count == 1 && strcmp(config->splits->name, dataset->split_names[0]) == 0));
    return be_select_split(dataset, requested || has_default ? requested : "val", resolver->file, error)
               ? find_split(config, dataset->split)
               : NULL;
}

/* The splits with distinct labels inside a directory. */
typedef struct contained_splits {
    be_examples names;
    bool has_requested;
} contained_splits;

static contained_splits find_contained_splits(be_resolver *resolver, const char *directory,
                                              const char *requested) {
    be_find_roots(resolver);
    const be_yolo_config *config = resolver->config;
    const be_split *requested_split = find_split(config, requested);
    const char *real_directory = be_get_real_path(resolver->arena, directory), *first_entry = NULL;
    contained_splits result = {};
    for (const be_split *split = config->splits; split < config->splits + config->split_count; split++) {
        const char *labels = split->is_standard || split == requested_split ||
                                     be_find_split_kind(split->name, strlen(split->name))
                                 ? sample_split(resolver, split).labels
                                 : NULL;
        if (!labels || !be_path_contains(real_directory, labels))
            continue;
        /* Two lists can start with the same image, and two entries can name one directory. */
        const char *entry = be_path_is_file(labels) ? split->entries[0] : labels;
        result.has_requested |= split == requested_split;
        if (!first_entry || strcmp(entry, first_entry) != 0)
            be_examples_add(&result.names, split->name);
        first_entry = first_entry ? first_entry : entry;
    }
    return result;
}

/* A file that cannot be read declares no splits; the reader of the class names reports it. */
static bool try_read_config(const char *path, be_arena *arena, be_yolo_config *config) {
    boxeval_error error = {};
    const bool ok = be_read_config_file(path, arena, config, &error);
    arena->failed |= error.status == BOXEVAL_ERROR_MEMORY;
    return ok;
}

static bool check_dataset_file(be_resolver *resolver, const char *directory, const char *requested,
                               const char **file, boxeval_error *error) {
    for (size_t i = 0; i < BE_CONFIG_NAME_COUNT && !*file; i++) {
        be_yolo_config config;
        be_resolver candidate = *resolver;
        candidate.config = &config;
        candidate.file = be_make_child_path(candidate.arena, candidate.directory, be_config_names[i]);
        if (!be_path_is_file(candidate.file) || !try_read_config(candidate.file, candidate.arena, &config))
            continue;
        const contained_splits splits = find_contained_splits(&candidate, directory, requested);
        if (splits.names.count < 2)
            continue;
        if (!splits.has_requested)
            return be_fail_usage(
                error, "%s: the directory contains several splits of %s; pass --split with one of: %s",
                directory, candidate.file, splits.names.text);
        *file = candidate.file;
    }
    return true;
}

/* Darknet projects divide one directory with train.txt and test.txt; Ultralytics' autosplit adds a `prefix`.
 */
static bool check_list_files(const be_resolver *resolver, const char *directory, const char *prefix,
                             boxeval_error *error) {
    be_split splits[BE_SPLIT_COUNT];
    const char *entries[BE_SPLIT_COUNT];
    be_yolo_config config = {.splits = splits, .is_darknet = true};
    for (size_t i = 0; i < BE_SPLIT_COUNT; i++) {
        entries[i] = be_make_path(resolver->arena, "%s%s.txt", prefix, be_split_names[i]);
        if (be_path_is_file(be_make_child_path(resolver->arena, resolver->directory, entries[i])))
            splits[config.split_count++] = (be_split){be_split_names[i], &entries[i], 1, true};
    }
    be_resolver candidate = *resolver;
    candidate.config = &config;
    candidate.file = candidate.root_option = candidate.directory;
    if (config.split_count < 2)
        return true;
    const contained_splits contained = find_contained_splits(&candidate, directory, NULL);
    return contained.names.count < 2 ||
           be_fail(error,
                   "%s: the image lists in %s divide the directory into splits (%s); write a data.yaml "
                   "beside them with "
                   "the line `val: %s`, and give that",
                   directory, candidate.directory, contained.names.text, splits->entries[0]);
}

bool be_find_multi_split_config(be_arena *arena, const char *directory, const be_options *options,
                                const char **file, boxeval_error *error) {
    be_resolver resolver = {
        .arena = arena, .directory = directory, .root_option = options->root, .has_labels = be_has_labels};
    *file = NULL;
    for (size_t level = 0, level_count = be_count_dataset_levels(arena, directory);
         level < level_count && !*file; level++) {
        if (!check_dataset_file(&resolver, directory, options->split, file, error))
            return false;
        resolver.directory = be_get_parent_path(arena, resolver.directory);
    }
    resolver.directory = directory;
    for (size_t level = 0; level < BE_DATASET_FILE_LEVELS && !*file; level++) {
        if (!check_list_files(&resolver, directory, "", error) ||
            !check_list_files(&resolver, directory, "autosplit_", error))
            return false;
        resolver.directory = be_get_parent_path(arena, resolver.directory);
    }
    return true;
}
