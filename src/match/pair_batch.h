/* The pair interface for a batch of consecutive queries of one image, with a vector lane for each query or
 * pair. */
#ifndef BE_MATCH_PAIR_BATCH_H
#define BE_MATCH_PAIR_BATCH_H

#include "geometry/box_vector.h"
#include "match/pairs.h"

#define BE_QUERY_BATCH_SIZE 256
#define BE_PAIR_BATCH_SIZE 256 /* be_list_pairs may stop at the first query that reaches this pair count */
#define BE_OBJECTS_PER_MASK 32
#define BE_UNCONDITIONAL_PAIR_COUNT 3
#define BE_MASK_COUNT (BE_MAX_LINEAR_SCAN_COUNT / BE_OBJECTS_PER_MASK * BE_QUERY_BATCH_SIZE)

/* For one thread. Initialize with {}. A query's index is its row minus `rows.first`. */
typedef struct be_pair_batch {
    be_span rows;
    const be_box *boxes; /* by query index */
    double min_overlap;
    uint32_t next_query; /* the first whose pairs are not listed yet */

    be_box unpacked_boxes[BE_QUERY_BATCH_SIZE];
    double areas[BE_QUERY_BATCH_SIZE];
    /* The members of each query's be_query_bounds. */
    float left[BE_QUERY_BATCH_SIZE], top[BE_QUERY_BATCH_SIZE], right[BE_QUERY_BATCH_SIZE],
        bottom[BE_QUERY_BATCH_SIZE];
    uint32_t class_index[BE_QUERY_BATCH_SIZE];
    int32_t is_excluded[BE_QUERY_BATCH_SIZE]; /* set by the caller: -1 for a query without pairs, else 0 */
    /* [group * BE_QUERY_BATCH_SIZE + query]: a bit for each near object in a group of BE_OBJECTS_PER_MASK. */
    uint32_t masks[BE_MASK_COUNT];
    uint16_t nonzero_masks[BE_MASK_COUNT + 1]; /* indices of `masks` */

    /* Parallel arrays, by query. */
    uint32_t *queries;
    be_pair_id *pairs;
    double *overlaps;
    size_t pair_count, capacity;
    size_t last_pair_count; /* of the last query, if it has more than BE_PAIR_BATCH_SIZE; else 0 */
} be_pair_batch;

/* Reserves `count` pairs and a vector of padding. Discards the pairs. */
[[nodiscard]] bool be_grow_pair_batch(be_pair_batch *batch, size_t count);
void be_pair_batch_free(be_pair_batch *batch);

/* The only access of a batch to the boxes of the queries. Returns the box of `rows.first`, which the others
 * of `rows` follow. The result must stay valid until the next call for `batch`. */
BE_INLINE const be_box *be_load_query_boxes(be_pair_batch *batch, const be_pair_finder *finder,
                                            be_span rows) {
    if (!finder->packing)
        return finder->query_boxes + rows.first;
    be_unpack_boxes(batch->unpacked_boxes, finder->packed_queries + rows.first, rows.count, finder->packing);
    return batch->unpacked_boxes;
}

BE_INLINE void be_measure_queries(be_pair_batch *batch, size_t first, be_box_vector boxes,
                                  double pixel_offset, double near_edge) {
    const be_doubles areas = be_compute_absolute_values(boxes.w * boxes.h), w = boxes.w + pixel_offset,
                     h = boxes.h + pixel_offset;
    memcpy(batch->areas + first, &areas, sizeof areas);
    be_store_as_floats(batch->left + first, boxes.x + (1 - near_edge) * w);
    be_store_as_floats(batch->top + first, boxes.y + (1 - near_edge) * h);
    be_store_as_floats(batch->right + first, boxes.x + near_edge * w);
    be_store_as_floats(batch->bottom + first, boxes.y + near_edge * h);
}

/* Starts a batch of 1 to BE_QUERY_BATCH_SIZE `rows`, and sets its `areas`. `classes` is indexed by row. */
BE_INLINE void be_select_queries(be_pair_batch *batch, const be_pair_finder *finder, be_span rows,
                                 const uint32_t *classes, double min_overlap) {
    batch->rows = rows;
    batch->min_overlap = min_overlap;
    batch->next_query = 0;
    memcpy(batch->class_index, classes + rows.first, rows.count * sizeof *classes);
    if (finder->query_areas && finder->table.rows) {
        memcpy(batch->areas, finder->query_areas + rows.first, rows.count * sizeof(double));
        return;
    }
    const be_box *boxes = batch->boxes = be_load_query_boxes(batch, finder, rows);
    const double pixel_offset = finder->pixel_offset, near_edge = be_get_near_edge(min_overlap);
    size_t first = 0;
    for (; first + BE_VECTOR_DOUBLES <= rows.count; first += BE_VECTOR_DOUBLES)
        be_measure_queries(batch, first, be_load_consecutive_boxes(boxes + first, BE_VECTOR_DOUBLES),
                           pixel_offset, near_edge);
    if (first < rows.count)
        be_measure_queries(batch, first, be_load_consecutive_boxes(boxes + first, rows.count - first),
                           pixel_offset, near_edge);
    if (finder->query_areas)
        memcpy(batch->areas, finder->query_areas + rows.first, rows.count * sizeof(double));
}

BE_INLINE be_ints be_load_ints(const void *ints) {
    return (be_ints)be_load_bytes(ints);
}

/* Shifts a bit into each lane of `masks`: whether `object` is near that query of the vector at `first`. */
BE_INLINE be_ints be_test_queries(const be_pair_batch *batch, size_t first, const be_spatial_index *index,
                                  size_t object, bool any_class, be_ints masks) {
    const be_spatial_level *level = index->levels;
    be_ints is_near = (level->left[object] <= be_load_floats(batch->left + first)) &
                      (level->top[object] <= be_load_floats(batch->top + first)) &
                      (level->right[object] >= be_load_floats(batch->right + first)) &
                      (level->bottom[object] >= be_load_floats(batch->bottom + first));
    if (!any_class)
        is_near &= be_load_ints(batch->class_index + first) == (int32_t)index->class_index[object];
    typedef uint32_t unsigned_ints __attribute__((vector_size(BE_VECTOR_BYTES)));
    return (be_ints)(((unsigned_ints)masks << 1) - (unsigned_ints)is_near);
}

/* Tests every query against every object, two vectors of queries at a time. */
BE_INLINE void be_fill_masks(be_pair_batch *restrict batch, const be_spatial_index *restrict index,
                             bool any_class) {
    const size_t object_count = index->levels[0].count;
    uint32_t *masks = batch->masks;
    for (size_t start = 0; start < object_count; start += BE_OBJECTS_PER_MASK, masks += BE_QUERY_BATCH_SIZE)
        for (size_t first = 0; first < batch->rows.count; first += 2 * (size_t)BE_VECTOR_FLOATS) {
            const size_t second = first + BE_VECTOR_FLOATS;
            be_ints low = {}, high = {};
            for (size_t object = BE_MIN(start + BE_OBJECTS_PER_MASK, object_count); object-- > start;) {
                low = be_test_queries(batch, first, index, object, any_class, low);
                high = be_test_queries(batch, second, index, object, any_class, high);
            }
            low &= ~be_load_ints(batch->is_excluded + first);
            high &= ~be_load_ints(batch->is_excluded + second);
            memcpy(masks + first, &low, sizeof low);
            memcpy(masks + second, &high, sizeof high);
        }
}

BE_INLINE size_t be_list_nonzero_masks(be_pair_batch *batch, size_t group_count) {
    size_t count = 0;
    for (size_t query = 0, query_count = batch->rows.count; query < query_count; query++)
        for (size_t group = 0; group < group_count; group++) {
            batch->nonzero_masks[count] = (uint16_t)(group * BE_QUERY_BATCH_SIZE + query);
            count += batch->masks[group * BE_QUERY_BATCH_SIZE + query] != 0;
        }
    return count;
}

/* be_list_pairs for an image whose spatial index has one level, and so has the objects in row order. */
BE_INLINE bool be_scan_pairs(be_pair_batch *batch, const be_spatial_index *index, bool any_class) {
    if (any_class)
        be_fill_masks(batch, index, true);
    else
        be_fill_masks(batch, index, false);
    const size_t group_count = (index->levels[0].count + BE_OBJECTS_PER_MASK - 1) / BE_OBJECTS_PER_MASK,
                 mask_count = group_count == 1 ? be_list_nonzero_masks(batch, 1)
                                               : be_list_nonzero_masks(batch, group_count);
    if (mask_count * BE_OBJECTS_PER_MASK >= batch->capacity &&
        !be_grow_pair_batch(batch, mask_count * BE_OBJECTS_PER_MASK))
        return false;
    uint32_t *queries = batch->queries, *pairs = batch->pairs;
    const uint32_t first_row = index->object[0];
    size_t count = 0;
    for (size_t i = 0; i < mask_count; i++) {
        const uint32_t mask_index = batch->nonzero_masks[i], query = mask_index % BE_QUERY_BATCH_SIZE,
                       row = first_row + mask_index / BE_QUERY_BATCH_SIZE * BE_OBJECTS_PER_MASK;
        uint32_t mask = batch->masks[mask_index];
        const size_t end = count + (size_t)__builtin_popcount(mask);
        /* A branch on so few pairs is unpredictable, so the first are written unconditionally. */
        for (size_t k = 0; k < BE_UNCONDITIONAL_PAIR_COUNT; k++, mask &= mask - 1) {
            queries[count + k] = query;
            pairs[count + k] = row + (uint32_t)__builtin_ctzg(mask, BE_OBJECTS_PER_MASK);
        }
        for (count += BE_UNCONDITIONAL_PAIR_COUNT; BE_UNLIKELY(mask); count++, mask &= mask - 1) {
            queries[count] = query;
            pairs[count] = row + (uint32_t)__builtin_ctz(mask);
        }
        count = end;
    }
    batch->pair_count = count;
    batch->last_pair_count = 0;
    batch->next_query = batch->rows.count;
    return true;
}

/* Replaces the pairs with those that be_find_pairs gives for one or more queries from `next_query`, which it
 * advances. The selected image has `object_count` objects. False if allocation fails. */
[[nodiscard]] BE_INLINE bool be_list_pairs(be_pair_batch *batch, const be_pair_finder *finder,
                                           size_t object_count, bool any_class, be_pair_source source) {
    const be_spatial_index *index = &finder->spatial_index;
    if (source == BE_PAIRS_FROM_BOXES && index->level_count == 1)
        return be_scan_pairs(batch, index, any_class);
    if (object_count + BE_PAIR_BATCH_SIZE >= batch->capacity &&
        !be_grow_pair_batch(batch, object_count + BE_PAIR_BATCH_SIZE))
        return false;
    size_t count = 0;
    batch->last_pair_count = 0;
    uint32_t query = batch->next_query;
    for (; query < batch->rows.count && count < BE_PAIR_BATCH_SIZE; query++) {
        if (batch->is_excluded[query])
            continue;
        const be_query_bounds bounds = {batch->left[query], batch->top[query], batch->right[query],
                                        batch->bottom[query],
                                        any_class ? BE_ANY_CLASS : batch->class_index[query]};
        const size_t found_count = source == BE_PAIRS_FROM_BOXES
                                       ? be_spatial_index_search_levels(index, index->level_count - 1, 0,
                                                                        bounds, batch->pairs + count)
                                       : be_find_pairs(finder, batch->rows.first + query, bounds.class_index,
                                                       batch->min_overlap, batch->pairs + count, source);
        uint32_t *queries = batch->queries + count;
        queries[0] = query;
        for (size_t i = 1; i < found_count; i++)
            queries[i] = query;
        count += found_count;
        batch->last_pair_count = found_count > BE_PAIR_BATCH_SIZE ? found_count : 0;
    }
    batch->pair_count = count;
    batch->next_query = query;
    return true;
}

/* be_get_pair_overlap of the pair at `index`. */
BE_INLINE double be_get_batch_overlap(const be_pair_batch *batch, const be_pair_finder *finder, size_t index,
                                      bool is_crowd, be_pair_source source) {
    return source == BE_PAIRS_FROM_TABLE
               ? be_get_pair_overlap(finder, BE_NONE, batch->pairs[index], is_crowd, source)
               : be_compute_overlap(finder->rule, &batch->boxes[batch->queries[index]],
                                    be_get_indexed_box(&finder->spatial_index, batch->pairs[index]),
                                    is_crowd);
}

/* be_compute_batch_ious for boxes. The pairs must be padded to a whole vector. */
BE_INLINE void be_compute_box_ious(const be_pair_batch *batch, const be_pair_finder *finder,
                                   bool has_one_query) {
    const uint32_t *queries = batch->queries, *pairs = batch->pairs;
    double *overlaps = batch->overlaps;
    const be_box *query_boxes = batch->boxes, *object_boxes = finder->spatial_index.boxes;
    const uint32_t first_object = finder->spatial_index.first_row;
    const double pixel_offset = finder->pixel_offset;
    const be_box_vector first_query = be_load_consecutive_boxes(&query_boxes[queries[0]], 1);
    for (size_t first = 0, count = batch->pair_count; first < count; first += BE_VECTOR_DOUBLES) {
        const be_box *query_lanes[BE_VECTOR_DOUBLES], *object_lanes[BE_VECTOR_DOUBLES];
        for (size_t lane = 0; lane < BE_VECTOR_DOUBLES; lane++) {
            query_lanes[lane] = &query_boxes[queries[first + lane]];
            object_lanes[lane] = &object_boxes[pairs[first + lane] - first_object];
        }
        const be_box_vector a = has_one_query ? first_query : be_load_boxes(query_lanes),
                            b = be_load_boxes(object_lanes);
        const be_doubles ious =
            be_compute_ious((be_box_vector){a.x, a.y, a.w + pixel_offset, a.h + pixel_offset},
                            (be_box_vector){b.x, b.y, b.w + pixel_offset, b.h + pixel_offset});
        memcpy(overlaps + first, &ious, sizeof ious);
    }
}

/* Sets `overlaps` to the IoU of each pair. */
BE_INLINE void be_compute_batch_ious(be_pair_batch *batch, const be_pair_finder *finder,
                                     be_pair_source source) {
    const size_t count = batch->pair_count;
    double *overlaps = batch->overlaps;
    if (source == BE_PAIRS_FROM_TABLE || !count ||
        (finder->rule != BE_OVERLAP_PLAIN && finder->rule != BE_OVERLAP_INCLUSIVE)) {
        for (size_t i = 0; i < count; i++)
            overlaps[i] = be_get_batch_overlap(batch, finder, i, false, source);
        return;
    }
    for (size_t lane = 0; lane < BE_VECTOR_DOUBLES; lane++) {
        batch->queries[count + lane] = 0;
        batch->pairs[count + lane] = batch->pairs[0];
    }
    if (batch->last_pair_count == count)
        be_compute_box_ious(batch, finder, true);
    else
        be_compute_box_ious(batch, finder, false);
}

#endif
