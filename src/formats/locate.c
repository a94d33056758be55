#include "formats/locate.h"

#include <string.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/notes.h"
#include "base/os.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "formats/split_directories.h"
#include "formats/split_files.h"
#include "formats/text/label_files.h"
#include "formats/xml/cvat.h"
#include "formats/yolo/splits.h"
#include "formats/yolo/yolo.h"

#define MAX_STEPS 8

/* A run directory's args.yaml, opt.yaml and hyp.yaml describe no dataset. */
static bool is_config(const char *name) {
    const bool yaml = be_is_yaml_path(name);
    return be_path_has_extension(name, ".data") ||
           (yaml && strncmp(name, "args.", 5) != 0 && strncmp(name, "opt.", 4) != 0 &&
            strncmp(name, "hyp.", 4) != 0);
}

/* YOLOv5 prefixes the name of the weights file. */
static bool is_run_json(const char *name) {
    const size_t length = strlen(name), suffix_length = strlen("predictions.json");
    return length >= suffix_length && be_casecmp(name + length - suffix_length, "predictions.json") == 0;
}

static const char *find_unique_file(const be_listing *files, be_path_predicate *predicate) {
    size_t count = 0, last = 0;
    for (size_t i = 0; i < files->count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a listing has no null paths
        if (predicate(files->paths[i] + files->prefix_length)) {
            count++;
            last = i;
        }
    return count == 1 ? files->paths[last] : NULL;
}

static const char *find_config(const be_listing *files) {
    for (size_t i = 0; i < files->count; i++)
        if (be_casecmp(files->paths[i] + files->prefix_length, "data.yaml") == 0)
            return files->paths[i];
    return find_unique_file(files, is_config);
}

static bool has_label_files(const be_listing *files) {
    for (size_t i = 0; i < files->count; i++)
        if (be_is_label_file(files->paths[i]))
            return true;
    return false;
}

static const char *find_subdirectory(be_arena *arena, const char *directory, const char *name) {
    const char *path = be_make_child_path(arena, directory, name);
    return be_path_is_directory(path) ? path : NULL;
}

/* Sets `*path` to the first label file that starts with a box, or NULL. Others are logs, lists or notes. */
static bool find_box_file(const be_listing *files, const char **path, boxeval_error *error) {
    *path = NULL;
    for (size_t i = 0; i < files->count && !*path; i++) {
        bool is_box = false;
        be_file_status status;
        if (be_is_label_file(files->paths[i]) && be_os_stat(files->paths[i], &status) && status.size &&
            !be_starts_with_box(files->paths[i], &is_box, error))
            return false;
        *path = is_box ? files->paths[i] : NULL;
    }
    return true;
}

/* A directory that has subdirectories. */
static bool locate_subdirectory(be_location *location, be_dataset *dataset, const char *requested,
                                const char **next, boxeval_error *error) {
    const char *box_file = NULL;
    const bool is_standard_layout = find_subdirectory(&location->arena, location->path, "images") &&
                                    find_subdirectory(&location->arena, location->path, "labels");
    if ((!is_standard_layout && !find_box_file(&location->files, &box_file, error)) ||
        (!box_file && !find_subdirectory(&location->arena, location->path, "labels") &&
         !be_find_annotation_directory(&location->arena, location->path, next, error)) ||
        (!dataset->split && !*next &&
         !be_choose_split_directory(dataset, &location->arena, location->path, requested, next, error)))
        return false;
    if (box_file)
        return !*next ||
               be_fail(error,
                       "%s: the directory contains both label files, such as %s, and the split %s; give that "
                       "split's directory, or move it away",
                       location->path, box_file, *next);
    static const char *const subdirectory_names[] = {"Annotations", "labels",   "Labels",
                                                     "annotations", "labelTxt", "label_2"};
    for (size_t i = 0; i < BE_COUNT(subdirectory_names) && !*next; i++)
        *next = find_subdirectory(&location->arena, location->path, subdirectory_names[i]);
    return true;
}

/* A VOC file is one image of its directory, to which the image sets apply. */
static bool locate_annotation_file(const char *path, const char **next, boxeval_error *error) {
    *next = path;
    be_source source;
    if (!be_path_has_extension(path, ".xml") || !be_path_is_file(path))
        return true;
    if (!be_source_open(&source, path, error))
        return false;
    be_window head = {};
    const bool ok = be_window_load(&head, &source, 0, BE_HEAD_BYTES, error);
    if (ok && !be_is_cvat(&(be_input){
                  .path = path, .source = &source, .head = head.bytes + strspn(head.bytes, " \t\r\n")}))
        *next = NULL;
    be_window_free(&head);
    be_source_close(&source);
    return ok;
}

static bool locate_ground_truth(be_location *location, be_dataset *dataset, const be_options *options,
                                const char **next, boxeval_error *error) {
    const be_listing *files = &location->files;
    const bool has_labels = has_label_files(files);
    if ((files->has_directories || !has_labels) && (*next = find_config(files)))
        return true;
    if (files->has_directories && !locate_subdirectory(location, dataset, options->split, next, error))
        return false;
    if (*next || has_labels)
        return true;
    const char *file = find_unique_file(files, be_is_annotation_file);
    if (file)
        return locate_annotation_file(file, next, error);
    *next = be_find_label_directory(&location->arena, location->path);
    return *next || dataset->split ||
           be_choose_split_file(dataset, location->path, files, options, next, error);
}

static bool is_standard_config(const char *path) {
    for (size_t i = 0; i < BE_CONFIG_NAME_COUNT; i++)
        if (be_casecmp(be_get_basename(path), be_config_names[i]) == 0)
            return true;
    return false;
}

static bool is_xml_or_label_file(const char *path) {
    return be_path_has_extension(path, ".xml") || be_is_label_file(path);
}

/* The parent of a dataset: moves to the directory that contains all the labels, if a dataset file or a split
 * is below. `at->files` is recursive. */
static bool locate_nested_dataset(be_location *location, const char **next, boxeval_error *error) {
    const be_listing *files = &location->files;
    const char *first = NULL, *config = NULL;
    size_t common_length = 0;
    bool has_split = false;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        const bool is_nested = strchr(path + files->prefix_length, '/');
        if (is_nested && is_standard_config(path))
            config = path;
        else if (!is_xml_or_label_file(path))
            continue;
        has_split = has_split || be_find_split_in_path(path + files->prefix_length);
        common_length = be_get_common_directory(first ? first : path, path, first ? common_length : SIZE_MAX);
        first = first ? first : path;
    }
    if ((config || has_split) && common_length > files->prefix_length) {
        const char *child = first + files->prefix_length;
        *next =
            be_make_path(&location->arena, "%.*s", (int)(files->prefix_length + strcspn(child, "/")), first);
        return true;
    }
    return config ? be_fail(error,
                            "%s: the directory contains the dataset file %s, and other labels or datasets "
                            "beside it; "
                            "give one dataset file or one labels directory",
                            location->path, config)
                  : be_check_single_split(location->path, files, is_xml_or_label_file, error);
}

static bool locate_predictions(be_location *location, const char **next, boxeval_error *error) {
    const be_listing *files = &location->files;
    const char *other = NULL;
    for (size_t i = 0; i < files->count && !other; i++)
        if (is_run_json(files->paths[i]))
            *(*next ? &other : next) = files->paths[i];
    if (*next && !other && !find_box_file(files, &other, error))
        return false;
    if (other)
        return be_fail(error, "%s: the directory contains both %s and %s; give one file, or separate them",
                       location->path, *next + files->prefix_length, other + files->prefix_length);
    static const char *const subdirectory_names[] = {"labels", "predictions_txt"};
    for (size_t i = 0; i < BE_COUNT(subdirectory_names) && !*next; i++)
        *next = find_subdirectory(&location->arena, location->path, subdirectory_names[i]);
    if (!*next && !has_label_files(files))
        *next = find_unique_file(files, be_is_annotation_file);
    return true;
}

/* Sets `*next` to the next location, or to NULL with `at->files` listed recursively. */
static bool find_next_location(be_location *location, be_dataset *dataset, const be_options *options,
                               const char **next, boxeval_error *error) {
    const bool is_ground_truth = dataset->instances.is_ground_truth;
    if (!be_list_directory(&location->files, location->path, false, error) ||
        !(is_ground_truth ? locate_ground_truth(location, dataset, options, next, error)
                          : locate_predictions(location, next, error)))
        return false;
    const bool is_nested = location->files.has_directories;
    if (*next)
        return true;
    if (is_nested && !be_list_directory(&location->files, location->path, true, error))
        return false;
    if (!is_ground_truth || dataset->split)
        return true;
    return be_find_multi_split_config(&location->arena, location->path, options, next, error) &&
           (*next || !is_nested || locate_nested_dataset(location, next, error));
}

bool be_locate_input(be_location *location, be_dataset *dataset, const be_options *options,
                     boxeval_error *error) {
    if (strchr(location->path, '\\'))
        location->path = be_copy_native_path(&location->arena, location->path);
    if (location->arena.failed)
        return be_fail_memory(error);
    const char *start = location->path;
    for (size_t step_count = 0; (location->is_directory = be_path_is_directory(location->path));
         step_count++) {
        const char *next = NULL;
        if (step_count > MAX_STEPS)
            return be_fail(error, "%s: the boxes are nested over %d directories deep; give their directory",
                           start, MAX_STEPS);
        const bool ok = find_next_location(location, dataset, options, &next, error);
        if (ok && next)
            location->path = be_make_path(&location->arena, "%s", next);
        if (location->arena.failed)
            return be_fail_memory(error);
        if (!ok || !next)
            return ok;
    }
    return true;
}

void be_location_free(be_location *location) {
    be_listing_free(&location->files);
    be_arena_free(&location->arena);
}
