/* Ground truth that is given as a directory of label files. */
#include "base/error.h"
#include "base/path.h"
#include "formats/class_names.h"
#include "formats/text/label_files.h"
#include "formats/yolo/label_pairs.h"
#include "formats/yolo/skeleton.h"
#include "formats/yolo/yolo.h"

static bool read_class_file(const char *path, be_arena *arena, be_yolo_config *config, boxeval_error *error) {
    return be_is_yaml_path(path) ? be_read_config_file(path, arena, config, error)
                                 : be_read_class_names(path, NULL, arena, &config->classes.names,
                                                       &config->classes.count, error);
}

/* Fails if the file at `path` assigns another index to one of the names. A list that shares no name, or
 * cannot be read, contradicts nothing. */
static bool check_same_indices(const char *first_path, const be_class_list *first, const char *path,
                               be_arena *arena, boxeval_error *error) {
    be_yolo_config config = {};
    if (!read_class_file(path, arena, &config, error))
        return error->status != BOXEVAL_ERROR_MEMORY;
    be_intern names = {};
    bool ok = true;
    for (size_t i = 0; ok && i < first->count; i++)
        ok = be_intern_add(&names, first->names[i], strlen(first->names[i])) != BE_NONE ||
             be_fail_memory(error);
    for (size_t i = 0; ok && config.classes.names && i < config.classes.count; i++) {
        const char *name = config.classes.names[i];
        if (name && be_intern_find(&names, name, strlen(name)) != BE_NONE &&
            (i >= first->count || strcmp(name, first->names[i]) != 0))
            ok = be_fail(error,
                         "%s: \"%.60s\" is class %zu, but has another index in %s; remove or correct the "
                         "outdated list",
                         path, name, i, first_path);
    }
    be_intern_free(&names);
    return ok;
}

/* The names come from the nearest file. A plain list, which annotation tools leave behind, must agree with
 * the files above it. */
static bool read_nearest_class_names(be_dataset *dataset, const char *directory, be_arena *arena,
                                     be_yolo_config *config, boxeval_error *error) {
    static const char *const names[] = {"data.yaml", "dataset.yaml", "classes.txt", "obj.names",
                                        "_darknet.labels"};
    const char *nearest = NULL;
    for (size_t level = be_count_dataset_levels(arena, directory); level > 0; level--) {
        for (size_t i = 0; i < BE_COUNT(names) && !(nearest && be_is_yaml_path(nearest)); i++) {
            const char *path = be_make_child_path(arena, directory, names[i]);
            bool is_label = false;
            if (!be_path_is_file(path))
                continue;
            if (be_path_has_extension(path, ".txt") && !be_starts_with_box(path, &is_label, error))
                return false;
            if (is_label)
                continue;
            if (!be_dataset_add_input_file(dataset, path, error) ||
                !(nearest ? check_same_indices(nearest, &config->classes, path, arena, error)
                          : read_class_file(path, arena, config, error)))
                return false;
            nearest = nearest ? nearest : path;
        }
        directory = be_get_parent_path(arena, directory);
    }
    return !arena->failed || be_fail_memory(error);
}

bool be_read_label_directory(be_dataset *dataset, const be_input *input, const be_options *options,
                             boxeval_error *error) {
    be_label_pairs pairs = {.keeps_orphan_labels = true};
    be_listing images = {};
    be_yolo_config config = {};
    const char *image_directory = be_find_image_directory(&pairs.arena, input->path);
    bool ok = read_nearest_class_names(dataset, input->path, &pairs.arena, &config, error) &&
              (!image_directory || be_list_directory(&images, image_directory, true, error)) &&
              be_pair_directories(&pairs, image_directory ? image_directory : input->path,
                                  image_directory ? &images : input->files, input->files, error);
    be_row_format format = {.class_count = config.classes.count};
    ok = ok &&
         (be_declare_skeleton(dataset, &format, &config, options, error) ||
          be_fail_at(error, "the data.yaml of %s", input->path)) &&
         be_read_pairs(dataset, &pairs, format, options, error) &&
         (dataset->class_id_kind != BE_CLASS_ID_INDEX || be_declare_classes(dataset, &config.classes, error));
    be_listing_free(&images);
    be_label_pairs_free(&pairs);
    return ok;
}
