#include "formats/arrays.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/array_shapes.h"
#include "formats/coco/redefinition.h"
#include "formats/coco/row.h"
#include "formats/reader.h"

#define ROWS_PER_TASK 16384

enum kind {
    IMAGES,
    CLASSES,
    KIND_COUNT
};

static const char *const kind_names[KIND_COUNT] = {"image", "category"};

/* Rows first store the index of their id among the distinct ids, so that each id is formatted only once. */
typedef struct id_column {
    const boxeval_ids *ids;
    uint32_t *indices;
    be_intern distinct; /* keyed by the numbers' bytes */
} id_column;

typedef struct copy_context {
    be_dataset *dataset;
    const boxeval_arrays *arrays;
    id_column columns[KIND_COUNT];
} copy_context;

static bool format_id(const boxeval_ids *ids, int64_t number, enum kind kind, be_decimal *digits,
                      const char **id, boxeval_error *error) {
    if (!ids->texts) {
        be_format(digits->text, sizeof digits->text, "%" PRId64, number);
        *id = digits->text;
        return true;
    }
    if ((uint64_t)number >= ids->text_count)
        return be_fail_usage(error, "the %s id is text number %" PRId64 ", but there are %zu texts",
                             kind_names[kind], number, ids->text_count);
    *id = ids->texts[number];
    return (*id && **id) ||
           be_fail(error, "the %s id is missing or empty; give every record one", kind_names[kind]);
}

/* The dataset's index for an id, or BE_NONE after an error. */
static uint32_t intern_id(be_dataset *dataset, enum kind kind, const boxeval_ids *ids, int64_t number,
                          boxeval_error *error) {
    be_decimal digits;
    const char *id;
    if (!format_id(ids, number, kind, &digits, &id, error))
        return BE_NONE;
    const size_t length = strlen(id);
    uint32_t index = be_intern_find(kind == IMAGES ? &dataset->image_keys : &dataset->class_keys, id, length);
    if (index != BE_NONE || !(id = be_dataset_copy_name(dataset, id, length, error)))
        return index;
    const bool is_text = ids->texts != NULL;
    if (kind == IMAGES && (index = be_dataset_intern_image(dataset, id, length, error)) != BE_NONE)
        dataset->images[index] = (be_image){.id = id, .id_is_text = is_text};
    if (kind == CLASSES && (index = be_dataset_intern_class(dataset, id, length, error)) != BE_NONE)
        dataset->classes[index] =
            (be_class){.id = id, .id_is_text = is_text, .is_declared = !dataset->classes_declared};
    return index;
}

static bool read_list_entry(be_dataset *dataset, enum kind kind, const boxeval_list *list, size_t entry,
                            boxeval_error *error) {
    const uint32_t index = intern_id(dataset, kind, &list->ids, list->ids.numbers[entry], error);
    const char *input_name = list->names ? list->names[entry] : NULL, *name = NULL;
    if (index == BE_NONE || (input_name && *input_name &&
                             !(name = be_dataset_copy_name(dataset, input_name, strlen(input_name), error))))
        return false;
    if (kind == CLASSES) {
        if (!be_coco_check_class_redefinition(&dataset->classes[index], name, error))
            return false;
        dataset->classes[index].name = name;
        dataset->classes[index].is_declared = true;
        return true;
    }
    be_image image = dataset->images[index];
    image.name = name;
    image.width = list->sizes ? be_coco_sanitize_dimension(list->sizes[2 * entry]) : 0;
    image.height = list->sizes ? be_coco_sanitize_dimension(list->sizes[2 * entry + 1]) : 0;
    image.is_declared = true;
    if (!be_coco_check_image_redefinition(&dataset->images[index], &image, error))
        return false;
    dataset->images[index] = image;
    return true;
}

static bool read_list(be_dataset *dataset, enum kind kind, const boxeval_list *list, boxeval_error *error) {
    for (size_t entry = 0; entry < list->count; entry++)
        if (!read_list_entry(dataset, kind, list, entry, error))
            return be_fail_at(error, "%s: %s %zu", dataset->path, kind_names[kind], entry + 1);
    return true;
}

/* The id is the only field of an image in arrays, for --slice and --group-by. */
static bool apply_id_fields(be_dataset *dataset, const be_options *options, boxeval_error *error) {
    bool ok = true;
    for (uint32_t i = 0; ok && (options->image_field || options->group_field) && i < dataset->image_count;
         i++)
        ok = be_apply_image_field(dataset, i, "id", dataset->images[i].id, options, error);
    return ok;
}

static bool index_distinct_ids(id_column *column, size_t count) {
    const int64_t *numbers = column->ids->numbers;
    uint32_t index = 0;
    for (size_t row = 0; row < count; row++) {
        if (!row || numbers[row] != numbers[row - 1])
            index = be_intern_add_padded(&column->distinct, (const char *)&numbers[row], sizeof *numbers);
        if (BE_UNLIKELY(index == BE_NONE))
            return false;
        column->indices[row] = index;
    }
    return true;
}

static bool resolve_ids(be_dataset *dataset, enum kind kind, const id_column *column, boxeval_error *error) {
    uint32_t *resolved = be_alloc(column->distinct.count, sizeof *resolved), resolved_count = 0;
    if (!resolved)
        return be_fail_memory(error);
    bool ok = true, is_identity = true;
    for (size_t row = 0; ok && resolved_count < column->distinct.count; row++) {
        if (column->indices[row] != resolved_count)
            continue;
        resolved[resolved_count] = intern_id(dataset, kind, column->ids, column->ids->numbers[row], error);
        ok = resolved[resolved_count] != BE_NONE || be_dataset_fail_at(dataset, row, error);
        is_identity &= resolved[resolved_count] == resolved_count;
        resolved_count++;
    }
    for (size_t row = 0; ok && !is_identity && row < dataset->instances.count; row++)
        column->indices[row] = resolved[column->indices[row]];
    free(resolved);
    return ok;
}

static uint8_t get_row_flags(const boxeval_arrays *arrays, size_t row) {
    return (arrays->crowd && arrays->crowd[row] ? BE_CROWD : 0) |
           (arrays->ignore && arrays->ignore[row] ? BE_IGNORE : 0) |
           (arrays->difficult && arrays->difficult[row] ? BE_DIFFICULT : 0);
}

static const double *get_row_box(const boxeval_arrays *arrays, size_t row) {
    static const double placeholder[4]; /* until the shape's bounds replace it */
    return arrays->boxes ? arrays->boxes + 4 * row : placeholder;
}

/* False if a number is out of range. */
static bool copy_rows(const copy_context *context, size_t first, size_t end) {
    const boxeval_arrays *source = context->arrays;
    const be_instances destination = context->dataset->instances;
    bool in_range = true;
    for (size_t row = first; row < end; row++) {
        const double *box = get_row_box(source, row);
        destination.box[row] = (be_box){box[0], box[1], box[2], box[3]};
        for (size_t i = 0; i < 4; i++)
            in_range &= be_coco_is_in_range(box[i]);
        if (destination.is_ground_truth) {
            destination.area[row] = source->areas ? source->areas[row] : NAN;
            destination.flags[row] = get_row_flags(source, row);
        } else {
            in_range &= be_coco_is_in_range(destination.score[row] = source->scores[row]);
        }
    }
    return in_range;
}

static bool run_copy_task(void *argument, size_t task, unsigned) {
    copy_context *context = argument;
    if (task < KIND_COUNT)
        return index_distinct_ids(&context->columns[task], context->arrays->count);
    const size_t first = (task - KIND_COUNT) * ROWS_PER_TASK;
    return copy_rows(context, first, BE_MIN(first + ROWS_PER_TASK, context->arrays->count));
}

/* Copying fails on an out-of-range number, or else on an allocation failure. */
static bool report_copy_failure(const be_dataset *dataset, const boxeval_arrays *arrays,
                                boxeval_error *error) {
    for (size_t row = 0; row < arrays->count; row++) {
        if (be_coco_check_box(get_row_box(arrays, row), error) &&
            (dataset->instances.is_ground_truth || be_coco_check_score(arrays->scores[row], error)))
            continue;
        be_decimal digits;
        const char *id;
        if (format_id(&arrays->image_ids, arrays->image_ids.numbers[row], IMAGES, &digits, &id, error))
            be_error_prefix(error, "image %.80s", id);
        return be_dataset_fail_at(dataset, row, error);
    }
    return be_fail_memory(error);
}

static bool read_rows(be_dataset *dataset, const boxeval_arrays *arrays, const be_runtime *runtime,
                      boxeval_error *error) {
    be_instances *instances = &dataset->instances;
    if (!be_instances_reserve(instances, arrays->count, error))
        return be_fail_at(error, "%s", dataset->path);
    instances->count = arrays->count;
    copy_context context = {
        dataset, arrays,
        .columns = {[IMAGES] = {.ids = &arrays->image_ids, .indices = instances->image},
                    [CLASSES] = {.ids = &arrays->class_ids, .indices = instances->class_index}}};
    const size_t task_count = KIND_COUNT + (instances->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    bool ok = be_parallel_for(be_choose_thread_count(runtime, instances->count), task_count, run_copy_task,
                              &context) ||
              report_copy_failure(dataset, arrays, error);
    for (enum kind kind = IMAGES; kind < KIND_COUNT; kind++) {
        ok = ok && resolve_ids(dataset, kind, &context.columns[kind], error);
        be_intern_free(&context.columns[kind].distinct);
    }
    return ok;
}

static const char *find_missing_array(const boxeval_arrays *arrays, bool is_ground_truth, bool has_shapes) {
    if ((is_ground_truth || arrays->images.count) && !arrays->images.ids.numbers)
        return "images.ids";
    if (arrays->classes.count && !arrays->classes.ids.numbers)
        return "classes.ids";
    return !arrays->count                        ? NULL
           : !arrays->image_ids.numbers          ? "image_ids"
           : !arrays->class_ids.numbers          ? "class_ids"
           : !arrays->boxes && !has_shapes       ? "boxes"
           : !is_ground_truth && !arrays->scores ? "scores"
                                                 : NULL;
}

bool be_read_arrays(be_dataset *dataset, const boxeval_shape_input *input, const be_options *options,
                    boxeval_error *error) {
    const boxeval_arrays *arrays = input->input.arrays;
    const bool has_shapes = be_has_array_shapes(input);
    const char *missing = find_missing_array(arrays, dataset->instances.is_ground_truth, has_shapes);
    if (missing)
        return be_fail_usage(error, "%s: the arrays lack `%s`; fill it in", dataset->path, missing);
    dataset->class_id_kind = BE_CLASS_ID_COCO;
    dataset->classes_declared = arrays->classes.count != 0;
    return read_list(dataset, IMAGES, &arrays->images, error) && apply_id_fields(dataset, options, error) &&
           read_list(dataset, CLASSES, &arrays->classes, error) &&
           read_rows(dataset, arrays, &options->runtime, error) &&
           (!has_shapes || be_read_array_shapes(dataset, input, options, error));
}
