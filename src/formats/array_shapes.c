#include "formats/array_shapes.h"

#include "base/error.h"
#include "geometry/mask/mask.h"
#include "geometry/mask/memory_mask.h"
#include "geometry/mask/summary.h"
#include "model/keypoints.h"
#include "model/quad.h"

typedef struct shape_reader {
    be_instances *instances;
    const boxeval_shape_input *input;
    unsigned skipped_shapes;
    be_mask_reader masks;
} shape_reader;

/* NULL if memory runs out. */
static const be_shape *add_mask(shape_reader *reader, size_t row, uint8_t flags) {
    be_instances *instances = reader->instances;
    be_mask_reader *masks = &reader->masks;
    const boxeval_mask *mask = &reader->input->masks[row];
    boxeval_error error;
    be_mask_size size;
    if (mask->format == BOXEVAL_MASK_SUMMARY)
        return be_add_mask_summary(instances, row, mask->data, mask->length, flags);
    if (mask->format == BOXEVAL_MASK_POLYGONS) {
        if (!be_copy_mask_polygons(masks, mask))
            return NULL;
        if (mask->length)
            return be_add_polygons(instances, row, BE_MASK_POLYGONS, masks->polygons,
                                   masks->polygon_value_count,
                                   flags | (masks->has_odd_part ? BE_SHAPE_HAS_ODD_PART : 0));
        (void)be_fail(&error, "the mask has no vertices; give it a polygon, or evaluate boxes");
    } else if (mask->format == BOXEVAL_MASK_COMPRESSED_RLE) {
        if (be_make_mask_size((double)mask->height, (double)mask->width, &size, &error))
            return be_add_rle_string(instances, row, size, mask->data ? mask->data : "", mask->length, flags,
                                     &masks->runs);
    } else if (be_read_mask_runs(masks, mask, &error))
        return be_add_rle(instances, row, &masks->runs, flags);
    return be_add_invalid_mask(instances, row, &error);
}

static bool add_rotated_box(const shape_reader *reader, size_t row, uint8_t flags, be_box *bounds,
                            boxeval_error *error) {
    const boxeval_shape_input *input = reader->input;
    if (input->rotated_format == BOXEVAL_ROTATED_CORNERS)
        return be_add_quad(reader->instances, row, input->rotated_boxes + 8 * row, flags | BE_SHAPE_ROTATED,
                           BE_LAYOUT_XYWH, bounds, error);
    const double *numbers = input->rotated_boxes + 5 * row;
    const be_rotated_box box = {
        numbers[0], numbers[1],
        numbers[2], numbers[3],
        numbers[4], input->rotated_format == BOXEVAL_ROTATED_DEGREES ? BE_ANGLE_DEGREES : BE_ANGLE_RADIANS};
    return be_add_rotated_box(reader->instances, row, &box, flags, BE_LAYOUT_XYWH, bounds, error);
}

/* A shape that replaces the box must be valid for every IoU type. */
static bool check_added_shape(const be_shape *shape, bool needs_box, boxeval_error *error) {
    return (shape || be_fail_memory(error)) &&
           (!needs_box || !(shape->flags & BE_SHAPE_INVALID) ||
            be_fail(error, "%s", ((const be_invalid_shape *)shape)->message));
}

static bool is_needed(const shape_reader *reader, be_shape_kind kind, uint8_t flags) {
    return flags || !(reader->skipped_shapes & 1U << kind);
}

/* Of a row without a box, the first of its rotated box, mask and keypoints gives the bounds. */
static bool read_row_shapes(shape_reader *reader, size_t row, boxeval_error *error) {
    const boxeval_shape_input *input = reader->input;
    be_instances *instances = reader->instances;
    uint8_t flags = input->input.arrays->boxes ? 0 : BE_SHAPE_REPLACES_BOX;
    if (input->rotated_boxes && is_needed(reader, BE_SHAPE_QUAD, flags)) {
        if (!add_rotated_box(reader, row, flags, flags ? &instances->box[row] : &(be_box){}, error))
            return false;
        flags = 0;
    }
    if (input->masks && input->masks[row].format && is_needed(reader, BE_SHAPE_MASK, flags)) {
        if (input->masks[row].format != BOXEVAL_MASK_SUMMARY &&
            !be_check_mask_fields(&input->masks[row], error))
            return false;
        const be_shape *mask = add_mask(reader, row, flags);
        if (!check_added_shape(mask, flags, error))
            return false;
        if (flags)
            instances->box[row] = be_compute_mask_bounds(mask);
        flags = 0;
    }
    if (input->keypoints && is_needed(reader, BE_SHAPE_KEYPOINTS, flags)) {
        const be_shape *keypoints = be_add_keypoints(
            instances, row, input->keypoints + row * input->keypoint_count * input->values_per_keypoint,
            input->keypoint_count, input->values_per_keypoint,
            input->num_keypoints && instances->is_ground_truth ? input->num_keypoints[row] : BE_NONE, flags);
        if (!check_added_shape(keypoints, flags, error))
            return false;
        if (flags)
            instances->box[row] =
                be_compute_keypoint_bounds((const be_keypoints *)keypoints, instances->is_ground_truth);
        flags = 0;
    }
    return !flags || be_fail(error, "the row has neither a box nor a mask; give it one, or remove it");
}

static bool check_input_fields(const boxeval_shape_input *input, boxeval_error *error) {
    if (input->keypoints && (!input->keypoint_count || input->keypoint_count > BE_MAX_KEYPOINTS))
        return be_fail_usage(error, "`keypoint_count` is %zu; it must be from 1 to the limit of %d",
                             input->keypoint_count, BE_MAX_KEYPOINTS);
    if (input->keypoints && input->values_per_keypoint != 2 && input->values_per_keypoint != 3)
        return be_fail_usage(error, "`values_per_keypoint` is %zu; it must be 2 or 3",
                             input->values_per_keypoint);
    return !input->rotated_boxes ||
           (input->rotated_format >= BOXEVAL_ROTATED_RADIANS &&
            input->rotated_format <= BOXEVAL_ROTATED_CORNERS) ||
           be_fail_usage(error, "`rotated_format` is %d; set it to a boxeval_rotated_format",
                         input->rotated_format);
}

bool be_read_array_shapes(be_dataset *dataset, const boxeval_shape_input *input, const be_options *options,
                          boxeval_error *error) {
    shape_reader reader = {&dataset->instances, input, options->skipped_shapes,
                           .masks.runs.isa = options->runtime.isa};
    bool ok = check_input_fields(input, error) || be_fail_at(error, "%s", dataset->path);
    for (size_t row = 0; ok && row < dataset->instances.count; row++)
        ok = read_row_shapes(&reader, row, error) || be_dataset_fail_at(dataset, row, error);
    be_mask_reader_free(&reader.masks);
    return ok;
}
