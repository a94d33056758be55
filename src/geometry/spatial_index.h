/* A spatial index over the objects of one image, searched with single-precision vector comparisons. A search
 * returns a superset of the overlapping objects; the caller computes the exact overlap. */
#ifndef BE_GEOMETRY_SPATIAL_INDEX_H
#define BE_GEOMETRY_SPATIAL_INDEX_H

#include <math.h>

#include "base/simd.h"
#include "base/sort.h"
#include "model/dataset.h"

#define BE_SPATIAL_BLOCK_SIZE 64
#define BE_MAX_LINEAR_SCAN_COUNT 256 /* up to this object count, a linear scan is faster than sorting */
#define BE_SPATIAL_LEVEL_COUNT 6
#define BE_SPATIAL_PADDING 1e-5 /* relative; much larger than single-precision rounding error */
#define BE_ANY_CLASS BE_NONE

/* Level 0 contains the objects. In a large image they are in Morton order, and each entry of a higher level
 * is the bounding box of one block of the level below. */
typedef struct be_spatial_level {
    float *left, *top, *right, *bottom;
    size_t count;
} be_spatial_level;

/* Initialize with {}. Reusable across images; not thread-safe. */
typedef struct be_spatial_index {
    be_spatial_level levels[BE_SPATIAL_LEVEL_COUNT];
    size_t level_count;
    uint32_t *class_index, *object; /* of level 0 */
    uint32_t *result_rows;          /* the object rows from the last search, in no defined order */
    be_sort_item *order;
    size_t capacity;
    const be_box *boxes; /* of the indexed rows, from `first_row` */
    uint32_t first_row;
    be_box *unpacked_boxes;
    size_t unpacked_capacity;
} be_spatial_index;

static inline const be_box *be_get_indexed_box(const be_spatial_index *spatial_index, uint32_t row) {
    return &spatial_index->boxes[row - spatial_index->first_row];
}

/* Indexes the `rows` of one image, adding `pixel_offset` to each width and height. False if allocation fails.
 */
bool be_spatial_index_fill(be_spatial_index *spatial_index, const be_instances *objects, be_span rows,
                           double pixel_offset);
void be_spatial_index_free(be_spatial_index *spatial_index);

/* Upper bounds on an object's `left` and `top`, and lower bounds on its `right` and `bottom`. */
typedef struct be_query_bounds {
    float left, top, right, bottom;
    uint32_t class_index;
} be_query_bounds;

/* To cover `min_fraction` of a box's area, an object must cover that fraction of its width and of its height.
 * Returns the fraction of each that the object must reach, from either side. */
BE_INLINE double be_get_near_edge(double min_fraction) {
    return min_fraction - BE_SPATIAL_PADDING;
}

size_t be_spatial_index_search_levels(const be_spatial_index *spatial_index, size_t level, size_t first,
                                      be_query_bounds bounds, uint32_t *rows);

/* Returns a bit for each entry in the vector at `offset` that satisfies `bounds`. `classes` may be NULL. */
BE_INLINE uint64_t be_spatial_index_test_vector(const be_spatial_level *level, const uint32_t *classes,
                                                size_t offset, be_query_bounds bounds) {
    be_ints lanes = (be_load_floats(level->left + offset) <= bounds.left) &
                    (be_load_floats(level->top + offset) <= bounds.top) &
                    (be_load_floats(level->right + offset) >= bounds.right) &
                    (be_load_floats(level->bottom + offset) >= bounds.bottom);
    if (classes && bounds.class_index != BE_ANY_CLASS)
        lanes &= (be_ints)be_load_bytes((const char *)(classes + offset)) == (int32_t)bounds.class_index;
    return be_pack_int_mask(lanes);
}

BE_INLINE uint64_t be_spatial_index_test_block(const be_spatial_level *level, const uint32_t *classes,
                                               size_t first, be_query_bounds bounds) {
    const size_t end = BE_MIN(first + BE_SPATIAL_BLOCK_SIZE, level->count);
    uint64_t mask = 0;
    for (size_t offset = first; offset < end; offset += BE_VECTOR_FLOATS)
        mask |= be_spatial_index_test_vector(level, classes, offset, bounds) << (offset - first);
    return mask;
}

BE_INLINE size_t be_spatial_index_search_block(const be_spatial_index *spatial_index, size_t first,
                                               be_query_bounds bounds, uint32_t *rows) {
    uint64_t mask =
        be_spatial_index_test_block(&spatial_index->levels[0], spatial_index->class_index, first, bounds);
    /* A branch on 0 or 1 results is unpredictable, so rows[0] is written unconditionally. */
    size_t result_count = mask != 0;
    rows[0] = spatial_index->object[first + (size_t)__builtin_ctzll(mask | UINT64_C(1) << 63)];
    BE_FOR_EACH_BIT (bit, mask & (mask - 1)) {
        rows[result_count++] = spatial_index->object[first + bit];
    }
    return result_count;
}

/* be_spatial_index_search with output to `rows`, which needs one element more than there are objects. */
BE_INLINE size_t be_spatial_index_search_into(const be_spatial_index *spatial_index, const be_box *box,
                                              uint32_t class_index, double min_fraction, uint32_t *rows) {
    const double near_edge = be_get_near_edge(min_fraction), far_edge = 1 - near_edge;
    const be_query_bounds bounds = {(float)(box->x + far_edge * box->w), (float)(box->y + far_edge * box->h),
                                    (float)(box->x + near_edge * box->w),
                                    (float)(box->y + near_edge * box->h), class_index};
    if (BE_LIKELY(spatial_index->levels[0].count <= BE_SPATIAL_BLOCK_SIZE))
        return be_spatial_index_search_block(spatial_index, 0, bounds, rows);
    if (spatial_index->level_count > 1)
        return be_spatial_index_search_levels(spatial_index, spatial_index->level_count - 1, 0, bounds, rows);
    size_t result_count = 0;
    for (size_t first = 0; first < spatial_index->levels[0].count; first += BE_SPATIAL_BLOCK_SIZE)
        result_count += be_spatial_index_search_block(spatial_index, first, bounds, rows + result_count);
    return result_count;
}

/* Writes to `result_rows` every object of `class_index` that may cover `min_fraction` of `box`, which
 * includes every object with an IoU of at least `min_fraction`. Returns their count. */
BE_INLINE size_t be_spatial_index_search(be_spatial_index *spatial_index, const be_box *box,
                                         uint32_t class_index, double min_fraction) {
    return be_spatial_index_search_into(spatial_index, box, class_index, min_fraction,
                                        spatial_index->result_rows);
}

#endif
