#include "detect/runs/similar_shapes.h"

#include "base/error.h"
#include "detect/statistics.h"
#include "detect/thresholds.h"
#include "geometry/mask/mask.h"
#include "model/eval_set.h"
#include "model/quad.h"

/* The size of an RLE, or else one that contains the polygons. False past the limits. */
static bool choose_mask_size(const be_shape *a, const be_shape *b, be_mask_size *size) {
    const be_rle *rle = be_get_rle(a) ? be_get_rle(a) : be_get_rle(b);
    if (rle || a->flags & BE_SHAPE_NORMALIZED) {
        *size = rle ? rle->size : (be_mask_size){BE_NOMINAL_IMAGE_SIZE, BE_NOMINAL_IMAGE_SIZE};
        return true;
    }
    const be_box bounds = be_compute_mask_bounds(a);
    return be_make_mask_size(ceil(bounds.y + bounds.h) + 1, ceil(bounds.x + bounds.w) + 1, size,
                             &(boxeval_error){});
}

static bool are_masks_similar(be_shape_comparer *comparer, const be_shape *a, const be_shape *b) {
    be_runs *masks = comparer->masks;
    be_mask_size size;
    boxeval_error error = {};
    if (!choose_mask_size(a, b, &size) || !be_decode_mask(&masks[0], a, size, &error) ||
        !be_decode_mask(&masks[1], b, size, &error)) {
        comparer->is_out_of_memory |= error.status == BOXEVAL_ERROR_MEMORY;
        return true;
    }
    if (!be_is_same_mask_size(masks[0].size, masks[1].size))
        return false;
    const double intersection = be_count_intersection(&masks[0], &masks[1]),
                 total_area =
                     (double)be_compute_mask_extent(&masks[0]).area + be_compute_mask_extent(&masks[1]).area;
    return intersection >= BE_MIN_COPY_MASK_IOU * (total_area - intersection);
}

static bool is_near_point(be_point a, be_point b, be_box bounds) {
    return fabs(a.x - b.x) <= BE_COPY_POINT_TOLERANCE * bounds.w &&
           fabs(a.y - b.y) <= BE_COPY_POINT_TOLERANCE * bounds.h;
}

static be_point get_point(const be_keypoints *keypoints, size_t index) {
    return (be_point){be_get_keypoint_value(keypoints, 2 * index),
                      be_get_keypoint_value(keypoints, 2 * index + 1)};
}

/* A few points can jump, where a heat map has two equal peaks. */
static bool are_poses_similar(const be_keypoints *a, const be_keypoints *b) {
    if (a->count != b->count)
        return false;
    const be_box bounds = be_compute_keypoint_bounds(a, false);
    size_t near_count = 0;
    for (size_t i = 0; i < a->count; i++)
        near_count += is_near_point(get_point(a, i), get_point(b, i), bounds);
    return bounds.w == 0 || bounds.h == 0 || be_is_majority(near_count, a->count);
}

/* The corners may start anywhere. */
static bool are_quads_similar(const be_shape *a, const be_shape *b) {
    be_point first[4], second[4];
    be_get_quad_corners(a, first);
    be_get_quad_corners(b, second);
    const be_box bounds = be_compute_corner_bounds(first, BE_LAYOUT_XYWH);
    unsigned near_corners = 0;
    for (size_t i = 0; i < 4; i++)
        for (size_t j = 0; j < 4; j++)
            near_corners |= (unsigned)is_near_point(first[i], second[j], bounds) << i;
    return near_corners == be_mask_low_bits(4);
}

bool be_have_similar_shapes(be_shape_comparer *comparer, const be_instances *predictions, size_t a,
                            size_t b) {
    for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++) {
        const be_shape *first = be_get_shape(predictions, kind, a),
                       *second = be_get_shape(predictions, kind, b);
        if (!first || !second || (first->flags | second->flags) & BE_SHAPE_INVALID)
            continue;
        if (kind == BE_SHAPE_MASK ? !are_masks_similar(comparer, first, second)
            : kind == BE_SHAPE_QUAD
                ? !are_quads_similar(first, second)
                : !are_poses_similar((const be_keypoints *)first, (const be_keypoints *)second))
            return false;
    }
    return true;
}

bool be_finish_shape_comparer(be_shape_comparer *comparer, boxeval_error *error) {
    be_runs_free(&comparer->masks[0]);
    be_runs_free(&comparer->masks[1]);
    return !comparer->is_out_of_memory || be_fail_memory(error);
}
