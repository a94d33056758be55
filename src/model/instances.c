#include "model/instances.h"

#include "base/error.h"
#include "base/limits.h"
#include "model/quad.h"

/* A block that is resized gets no huge pages, so a much larger one is allocated instead. */
static bool resize_column(void *pointer_to_column, size_t old_capacity, size_t capacity, size_t size) {
    void *old_column, *column;
    memcpy(&old_column, pointer_to_column, sizeof old_column);
    if (!old_column || !old_capacity || capacity < 4 * old_capacity)
        return be_resize(pointer_to_column, capacity, size);
    if (!(column = be_alloc(capacity, size)))
        return false;
    memcpy(column, old_column, old_capacity * size);
    memcpy(pointer_to_column, &column, sizeof column);
    free(old_column);
    return true; // NOLINT(clang-analyzer-unix.Malloc): the copy above passes the block to the caller
}

#define RESIZE_COLUMN(column)                                                                                \
    resize_column(&instances->column, instances->capacity, capacity, sizeof *instances->column)

bool be_instances_reserve(be_instances *instances, size_t count, boxeval_error *error) {
    if (count <= instances->capacity && instances->score)
        return true;
    if (count > BE_MAX_BOXES)
        return be_fail(error, "more than %u boxes, which is the limit; evaluate the data in parts",
                       BE_MAX_BOXES);
    const size_t capacity =
        BE_MIN(BE_MAX(count, instances->capacity + instances->capacity / 2), BE_MAX_BOXES);
    if (!(instances->packing ? instances->packing == BE_PACKING_QUAD_BOUNDS || RESIZE_COLUMN(packed_box)
                             : RESIZE_COLUMN(box)) ||
        !RESIZE_COLUMN(score) || !RESIZE_COLUMN(image) || !RESIZE_COLUMN(class_index) ||
        (instances->is_ground_truth && !RESIZE_COLUMN(flags)))
        return be_fail_memory(error);
    instances->capacity = capacity;
    return true;
}

be_box be_compute_quad_bounds(const be_instances *instances, size_t row) {
    be_point corners[4];
    be_get_quad_corners(be_get_shape(instances, BE_SHAPE_QUAD, row), corners);
    return be_compute_corner_bounds(corners, BE_LAYOUT_XYWH);
}

be_box *be_copy_unpacked_boxes(const be_instances *instances) {
    be_box *boxes = be_alloc(BE_MAX(instances->capacity, instances->count), sizeof *boxes);
    if (boxes && instances->packing == BE_PACKING_QUAD_BOUNDS)
        for (size_t row = 0; row < instances->count; row++)
            boxes[row] = be_compute_quad_bounds(instances, row);
    else if (boxes)
        be_unpack_boxes(boxes, instances->packed_box, instances->count, instances->packing);
    return boxes;
}

bool be_ensure_unpacked(be_instances *instances, boxeval_error *error) {
    if (!instances->packing)
        return true;
    instances->box = be_copy_unpacked_boxes(instances);
    if (!instances->box)
        return be_fail_memory(error);
    free(instances->packed_box);
    instances->packed_box = NULL;
    instances->packing = BE_PACKING_NONE;
    return true;
}

static bool try_pack_boxes(be_instances *instances, const be_box *boxes, size_t count, be_isa isa) {
    be_box_packer *pack = BE_CHOOSE_KERNEL(be_pack_boxes, isa);
    if (pack(instances->packed_box + instances->count, boxes, count, instances->packing,
             &instances->has_empty_packed_box))
        return true;
    if (instances->count)
        return false;
    instances->packing = BE_PACKING_FLOAT;
    return pack(instances->packed_box, boxes, count, instances->packing, &instances->has_empty_packed_box);
}

static bool try_defer_boxes(be_instances *instances, const be_box *boxes, size_t count) {
    bool is_deferred = instances->packing == BE_PACKING_QUAD_BOUNDS || (count && !instances->count);
    for (size_t i = 0; i < count; i++)
        is_deferred &= isnan(boxes[i].x);
    if (!is_deferred)
        return false;
    free(instances->packed_box);
    instances->packed_box = NULL;
    instances->packing = BE_PACKING_QUAD_BOUNDS;
    instances->has_empty_packed_box = be_may_have_shape_flag(instances, BE_SHAPE_QUAD, BE_SHAPE_MAY_BE_EMPTY);
    return true;
}

bool be_append_boxes(be_instances *instances, const be_box *boxes, size_t count, be_isa isa,
                     boxeval_error *error) {
    if (instances->packing && (instances->shapes ? try_defer_boxes(instances, boxes, count)
                                                 : try_pack_boxes(instances, boxes, count, isa)))
        return true;
    if (!be_ensure_unpacked(instances, error))
        return false;
    memcpy(instances->box + instances->count, boxes, count * sizeof *boxes);
    if (be_may_have_shape_flag(instances, BE_SHAPE_QUAD, BE_SHAPE_REPLACES_BOX))
        for (size_t row = instances->count; row < instances->count + count; row++)
            if (isnan(instances->box[row].x))
                instances->box[row] = be_compute_quad_bounds(instances, row);
    return true;
}

bool be_instances_add(be_instances *instances, uint32_t image, uint32_t class_index, be_box box, double value,
                      uint8_t flags, boxeval_error *error) {
    if (instances->count >= instances->capacity &&
        !be_instances_reserve(instances, instances->count + 1, error))
        return false;
    if (!instances->packing && !instances->shapes)
        instances->box[instances->count] = box;
    else if (!be_append_boxes(instances, &box, 1, BE_ISA_BASELINE, error))
        return false;
    const size_t row = instances->count++;
    instances->score[row] = value;
    instances->image[row] = image;
    instances->class_index[row] = class_index;
    if (instances->is_ground_truth)
        instances->flags[row] = flags;
    return true;
}

size_t be_count_flagged_rows(const be_instances *objects, size_t first, size_t count, uint8_t flags) {
    size_t total = 0;
    for (size_t start = first, end = first + count; objects->flags && start < end; start += 128) {
        uint8_t subtotal = 0; /* as narrow as the flags, which vectorizes best */
        for (size_t row = start; row < BE_MIN(start + 128, end); row++)
            subtotal += (objects->flags[row] & flags) != 0;
        total += subtotal;
    }
    return total;
}

size_t be_count_distinct_objects(const be_instances *objects) {
    return objects->count - be_count_flagged_rows(objects, 0, objects->count, BE_REGION_COPY);
}

void be_instances_free(be_instances *instances) {
    free(instances->box);
    free(instances->packed_box);
    free(instances->score);
    free(instances->image);
    free(instances->class_index);
    free(instances->flags);
    free(instances->source_index);
    be_shapes_free(instances->shapes);
    *instances = (be_instances){.is_ground_truth = instances->is_ground_truth};
}
