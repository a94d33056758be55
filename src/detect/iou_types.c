#include "detect/iou_types.h"

#include "detect/statistics.h"
#include "geometry/iou_type.h"

/* Reads the record, which is rarely in the cache, only if the flags of its column vary. */
static unsigned get_counted_flags(const be_shape_column *column, const be_shape *shape) {
    constexpr unsigned counted_flags = BE_SHAPE_INVALID | BE_SHAPE_REPLACES_BOX | BE_SHAPE_ROTATED;
    return column->present_flags & column->absent_flags & counted_flags ? shape->flags
                                                                        : column->present_flags;
}

be_shape_statistics be_count_shapes(const be_instances *instances) {
    be_shape_statistics statistics = {.row_count = instances->count};
    for (size_t row = 0; instances->shapes && row < instances->count; row++) {
        unsigned flags = 0;
        for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++) {
            const be_shape *shape = be_get_shape(instances, kind, row);
            statistics.shape_counts[kind] += shape != NULL;
            flags |= shape ? get_counted_flags(&instances->shapes->columns[kind], shape) : 0;
        }
        statistics.four_corner_count += !(flags & BE_SHAPE_INVALID) &&
                                        be_get_shape(instances, BE_SHAPE_MASK, row) &&
                                        be_get_shape(instances, BE_SHAPE_QUAD, row);
        statistics.boxless_count += (flags & BE_SHAPE_REPLACES_BOX) != 0;
        statistics.rotated_count += (flags & BE_SHAPE_ROTATED) != 0;
    }
    return statistics;
}

bool be_are_corners_ambiguous(const be_shape_statistics *objects, const be_shape_statistics *predictions) {
    return predictions->row_count && predictions->four_corner_count == predictions->row_count &&
           !predictions->rotated_count && !objects->rotated_count &&
           objects->shape_counts[BE_SHAPE_MASK] == objects->four_corner_count;
}

/* Of the types that read one kind of shape, the table lists the default first. */
static void add_type(be_iou_types *types, be_shape_kind kind) {
    const be_iou_type *type;
    for (size_t i = 0; (type = be_get_iou_type_at(i)); i++)
        if (type->shape_kind == kind) {
            types->items[types->count++] = type;
            return;
        }
}

static bool has_only_keypoints(const be_shape_statistics *input) {
    return input->shape_counts[BE_SHAPE_KEYPOINTS] && !input->shape_counts[BE_SHAPE_MASK] &&
           input->boxless_count == input->row_count;
}

be_iou_types be_detect_iou_types(const be_shape_statistics *objects, const be_shape_statistics *predictions) {
    be_iou_types types = {};
    if (objects->rotated_count || predictions->rotated_count) {
        add_type(&types, BE_SHAPE_QUAD);
        return types;
    }
    /* The bounds of keypoints are no substitute for boxes, even if the other input has no keypoints. */
    if (has_only_keypoints(predictions) ||
        (has_only_keypoints(objects) && predictions->shape_counts[BE_SHAPE_KEYPOINTS])) {
        add_type(&types, BE_SHAPE_KEYPOINTS);
        return types;
    }
    /* A stray box row in either input must not make the bounds of predicted masks the primary type. The mask
     * type rejects that row instead. */
    const size_t mask_count = predictions->shape_counts[BE_SHAPE_MASK];
    const bool is_mask_dump = objects->shape_counts[BE_SHAPE_MASK] &&
                              mask_count == predictions->boxless_count &&
                              be_is_majority(mask_count, predictions->row_count);
    if (predictions->boxless_count < predictions->row_count && !is_mask_dump)
        add_type(&types, BE_SHAPE_NONE);
    for (be_shape_kind kind = BE_SHAPE_MASK; kind <= BE_SHAPE_KEYPOINTS; kind++)
        if (objects->shape_counts[kind] && predictions->shape_counts[kind])
            add_type(&types, kind);
    if (!types.count)
        add_type(&types, BE_SHAPE_NONE);
    return types;
}
