#include "model/dataset.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/unicode.h"

static bool check_length(const char *bytes, size_t length, size_t limit, boxeval_error *error) {
    return length <= limit ||
           be_fail(error, "the name or id \"%.40s...\" is over %d bytes, which is the limit; shorten it",
                   bytes, BE_MAX_NAME_BYTES);
}

uint32_t be_dataset_intern_image(be_dataset *dataset, const char *key, size_t length, boxeval_error *error) {
    if (!check_length(key, length, 2 * BE_MAX_NAME_BYTES + 1, error)) /* an id and a file name */
        return BE_NONE;
    const uint32_t index = BE_RESERVE(dataset->images, dataset->image_capacity, dataset->image_count + 1)
                               ? be_intern_add(&dataset->image_keys, key, length)
                               : BE_NONE;
    if (index == BE_NONE)
        (void)be_fail_memory(error);
    else if (index == dataset->image_count)
        dataset->images[dataset->image_count++] = (be_image){};
    return index;
}

uint32_t be_dataset_intern_class(be_dataset *dataset, const char *key, size_t length, boxeval_error *error) {
    if (!check_length(key, length, BE_MAX_NAME_BYTES, error))
        return BE_NONE;
    const uint32_t index = BE_RESERVE(dataset->classes, dataset->class_capacity, dataset->class_count + 1)
                               ? be_intern_add(&dataset->class_keys, key, length)
                               : BE_NONE;
    if (index == BE_NONE) {
        (void)be_fail_memory(error);
    } else if (index >= BE_MAX_CLASSES) {
        (void)be_fail(error, "more than %d classes, which is the limit; check the class column",
                      BE_MAX_CLASSES);
        return BE_NONE;
    } else if (index == dataset->class_count) {
        dataset->classes[dataset->class_count++] = (be_class){};
    }
    return index;
}

const char *be_dataset_copy_name(be_dataset *dataset, const char *bytes, size_t length,
                                 boxeval_error *error) {
    if (!check_length(bytes, length, BE_MAX_NAME_BYTES, error))
        return NULL;
    if (!be_is_utf8(bytes, length) || memchr(bytes, '\0', length)) {
        (void)be_fail(error, "\"%.*s\" is not UTF-8 text; save the file as UTF-8", (int)BE_MIN(length, 80),
                      bytes);
        return NULL;
    }
    const char *copy = be_arena_copy_string(&dataset->arena, bytes, length);
    if (!copy)
        (void)be_fail_memory(error);
    return copy;
}

bool be_dataset_begin_source_file(be_dataset *dataset, const char *path, boxeval_error *error) {
    const char *copy = be_arena_copy_string(&dataset->arena, path, strlen(path));
    if (!copy ||
        !BE_RESERVE(dataset->source_files, dataset->source_file_capacity, dataset->source_file_count + 1))
        return be_fail_memory(error);
    dataset->source_files[dataset->source_file_count++] =
        (be_source_file){.path = copy, .first_row = dataset->instances.count};
    return true;
}

bool be_dataset_fail_at(const be_dataset *dataset, size_t row, boxeval_error *error) {
    be_source_file file = {.path = dataset->path};
    for (size_t i = 0; i < dataset->source_file_count && dataset->source_files[i].first_row <= row; i++)
        file = dataset->source_files[i];
    if (dataset->has_removed_records)
        return be_fail_at(error, "%s", file.path);
    if (file.first_line)
        return be_fail_at(error, "%s:%zu", file.path, file.first_line + row - file.first_row);
    return be_fail_at(error, "%s: record %zu", file.path, row - file.first_row + 1);
}

void be_remove_error_path(const be_dataset *dataset, boxeval_error *error) {
    for (size_t i = 0; i <= dataset->source_file_count; i++) {
        const char *path = i < dataset->source_file_count ? dataset->source_files[i].path : dataset->path;
        const size_t length = strlen(path);
        if (strncmp(error->message, path, length) != 0 || error->message[length] != ':')
            continue;
        const char *rest = error->message + length + 1 + (error->message[length + 1] == ' ');
        memmove(error->message, rest, strlen(rest) + 1);
        if (dataset->source_file_count > 1)
            be_error_prefix(error, "%s", be_get_basename(path));
        be_error_prefix(error, dataset->instances.is_ground_truth ? "ground truth" : "predictions");
        return;
    }
}

bool be_dataset_add_input_file(be_dataset *dataset, const char *path, boxeval_error *error) {
    const char *copy = be_arena_copy_string(&dataset->arena, path, strlen(path));
    if (!copy ||
        !BE_RESERVE(dataset->input_files, dataset->input_file_capacity, dataset->input_file_count + 1))
        return be_fail_memory(error);
    dataset->input_files[dataset->input_file_count++] = copy;
    return true;
}

bool be_dataset_add_split_name(be_dataset *dataset, const char *name, boxeval_error *error) {
    for (size_t i = 0; i < dataset->split_name_count; i++)
        if (strcmp(dataset->split_names[i], name) == 0)
            return true;
    if (dataset->split_name_count == BE_MAX_SPLITS)
        return be_fail(error, "the dataset has more than %d splits, which is the limit", BE_MAX_SPLITS);
    const char *copy = be_dataset_copy_name(dataset, name, strlen(name), error);
    if (!copy)
        return false;
    if (!BE_RESERVE(dataset->split_names, dataset->split_name_capacity, dataset->split_name_count + 1))
        return be_fail_memory(error);
    dataset->split_names[dataset->split_name_count++] = copy;
    return true;
}

bool be_dataset_copy_object(be_dataset *dataset, size_t row, uint32_t class_index, boxeval_error *error) {
    be_instances *objects = &dataset->instances;
    const size_t original_row = be_get_original_row(dataset, row);
    const bool is_region = objects->flags[row] & BE_IGNORE_REGION;
    if (!BE_RESERVE(dataset->original_rows, dataset->copy_capacity, dataset->copy_count + 1))
        return be_fail_memory(error);
    if (!be_instances_add(objects, objects->image[row], class_index, be_get_box(objects, row),
                          objects->area[row], objects->flags[row] | (is_region ? BE_REGION_COPY : 0), error))
        return false;
    dataset->original_rows[dataset->copy_count++] = (uint32_t)original_row;
    dataset->region_copy_count += is_region;
    return true;
}

void be_dataset_free(be_dataset *dataset) {
    free(dataset->original_rows);
    free(dataset->split_names);
    free(dataset->input_files);
    be_instances_free(&dataset->instances);
    be_row_blocks_free(&dataset->blocks);
    free(dataset->images);
    free(dataset->classes);
    free(dataset->class_lists);
    free(dataset->source_files);
    be_notes_free(&dataset->notes);
    be_arena_free(&dataset->arena);
    be_intern_free(&dataset->image_keys);
    be_intern_free(&dataset->class_keys);
    *dataset = (be_dataset){.instances = dataset->instances};
}

const char *be_get_image_label(const be_image *image) {
    return image->name ? image->name : image->stem ? image->stem : image->id;
}

const char *be_get_class_label(const be_class *category) {
    return category->name ? category->name : category->id;
}
