/* Several boxes, one in each lane of a vector. For kernels. */
#ifndef BE_GEOMETRY_BOX_VECTOR_H
#define BE_GEOMETRY_BOX_VECTOR_H

#include "base/memory.h"
#include "base/simd.h"
#include "model/box.h"

typedef int64_t be_longs __attribute__((vector_size(BE_VECTOR_BYTES)));
/* As many lanes as be_doubles. */
typedef float be_half_floats __attribute__((vector_size(BE_VECTOR_BYTES / 2)));
typedef int32_t be_half_ints __attribute__((vector_size(BE_VECTOR_BYTES / 2)));

typedef struct be_box_vector {
    be_doubles x, y, w, h;
} be_box_vector;

/* Loads the two doubles at `offset` bytes in every second box, from boxes[0]. */
BE_INLINE be_doubles be_load_coordinate_pairs(const be_box *const *boxes, size_t offset) {
#ifdef __AVX2__
    return _mm256_loadu2_m128d((const double *)((const char *)boxes[2] + offset),
                               (const double *)((const char *)boxes[0] + offset));
#else
    return (be_doubles)be_load_bytes((const char *)boxes[0] + offset);
#endif
}

BE_INLINE be_box_vector be_load_boxes(const be_box *const boxes[BE_VECTOR_DOUBLES]) {
    const be_doubles even_corners = be_load_coordinate_pairs(boxes, offsetof(be_box, x)),
                     odd_corners = be_load_coordinate_pairs(boxes + 1, offsetof(be_box, x)),
                     even_sizes = be_load_coordinate_pairs(boxes, offsetof(be_box, w)),
                     odd_sizes = be_load_coordinate_pairs(boxes + 1, offsetof(be_box, w));
#ifdef __AVX2__
    return (be_box_vector){
        _mm256_unpacklo_pd(even_corners, odd_corners), _mm256_unpackhi_pd(even_corners, odd_corners),
        _mm256_unpacklo_pd(even_sizes, odd_sizes), _mm256_unpackhi_pd(even_sizes, odd_sizes)};
#else
    return (be_box_vector){{even_corners[0], odd_corners[0]},
                           {even_corners[1], odd_corners[1]},
                           {even_sizes[0], odd_sizes[0]},
                           {even_sizes[1], odd_sizes[1]}};
#endif
}

/* Loads the first boxes of an array of `count`, which is at least 1. The last box fills any further lanes. */
BE_INLINE be_box_vector be_load_consecutive_boxes(const be_box *boxes, size_t count) {
    const be_box *lanes[BE_VECTOR_DOUBLES];
    for (size_t lane = 0; lane < BE_VECTOR_DOUBLES; lane++)
        lanes[lane] = &boxes[BE_MIN(lane, count - 1)];
    return be_load_boxes(lanes);
}

BE_INLINE void be_store_as_floats(float *floats, be_doubles values) {
    const be_half_floats rounded = __builtin_convertvector(values, be_half_floats);
    memcpy(floats, &rounded, sizeof rounded);
}

BE_INLINE be_doubles be_compute_absolute_values(be_doubles values) {
    return (be_doubles)((be_longs)values & INT64_MAX);
}

BE_INLINE be_doubles be_select_doubles(be_longs mask, be_doubles if_set, be_doubles if_clear) {
    return (be_doubles)((mask & (be_longs)if_set) | (~mask & (be_longs)if_clear));
}

/* BE_MIN and BE_MAX in each lane: `b` if either is NaN. */
BE_INLINE be_doubles be_select_minimums(be_doubles a, be_doubles b) {
#ifdef __AVX2__
    return _mm256_min_pd(a, b);
#else
    return be_select_doubles((be_longs)(a < b), a, b);
#endif
}

BE_INLINE be_doubles be_select_maximums(be_doubles a, be_doubles b) {
#ifdef __AVX2__
    return _mm256_max_pd(a, b);
#else
    return be_select_doubles((be_longs)(a > b), a, b);
#endif
}

/* The length of the intersection of two intervals; negative if they are disjoint. */
BE_INLINE be_doubles be_intersect_intervals(be_doubles a_start, be_doubles a_size, be_doubles b_start,
                                            be_doubles b_size) {
    return be_select_minimums(a_start + a_size, b_start + b_size) - be_select_maximums(a_start, b_start);
}

/* be_compute_iou in each lane, with the same rounding. */
BE_INLINE be_doubles be_compute_ious(be_box_vector a, be_box_vector b) {
    const be_doubles w = be_intersect_intervals(a.x, a.w, b.x, b.w),
                     h = be_intersect_intervals(a.y, a.h, b.y, b.h), intersection = w * h;
    return be_select_doubles((be_longs)((w > 0) & (intersection > 0)),
                             intersection / (a.w * a.h + b.w * b.h - intersection), (be_doubles){});
}

#endif
