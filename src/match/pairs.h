/* The pair interface: which objects an instance overlaps, and by how much. Overlaps come from the boxes,
 * computed inline behind the spatial index, or from the overlap table of an IoU type. Code that matches or
 * classifies reads geometry only through this header.
 *
 * `source` must equal be_get_pair_source of the evaluation set. A kernel passes it as a constant, through
 * BE_CALL_WITH_PAIR_SOURCE, so that each source compiles to its own loop. */
#ifndef BE_MATCH_PAIRS_H
#define BE_MATCH_PAIRS_H

#include "geometry/iou_type.h"
#include "geometry/spatial_index.h"

typedef enum be_pair_source : uint8_t {
    BE_PAIRS_FROM_BOXES,
    BE_PAIRS_FROM_TABLE,
} be_pair_source;

static inline be_pair_source be_get_pair_source(const be_eval_set *eval_set) {
    return eval_set->overlaps ? BE_PAIRS_FROM_TABLE : BE_PAIRS_FROM_BOXES;
}

/* Calls a BE_INLINE `function` with the constant source of `eval_set` as its last argument. */
#define BE_CALL_WITH_PAIR_SOURCE(eval_set, function, ...)                                                    \
    (be_get_pair_source(eval_set) == BE_PAIRS_FROM_TABLE ? function(__VA_ARGS__, BE_PAIRS_FROM_TABLE)        \
                                                         : function(__VA_ARGS__, BE_PAIRS_FROM_BOXES))

/* Identifies one pair of a query: an object's row for boxes, an entry's index for a table. */
typedef uint32_t be_pair_id;

/* For one thread. Only this header and pairs.c read the members. */
typedef struct be_pair_finder {
    const be_instances *objects;
    const be_box *query_boxes, *object_boxes;
    const be_packed_box
        *packed_queries; /* with `packing`, replaces `query_boxes`; only pair_batch.h reads it */
    be_box_packing packing;
    const double *query_areas; /* NULL for the areas of the boxes */
    be_overlap_rule rule;
    double pixel_offset;
    be_overlap_table table;
    bool owns_table;
    be_spatial_index spatial_index;
} be_pair_finder;

/* The queries are the predictions of `eval_set`. */
void be_pair_finder_init(be_pair_finder *finder, const be_eval_set *eval_set, be_overlap_rule rule);
/* The queries are the objects themselves. The caller frees `finder` even on failure. */
[[nodiscard]] bool be_pair_finder_init_for_objects(be_pair_finder *finder, const be_eval_set *eval_set,
                                                   boxeval_error *error);
void be_pair_finder_free(be_pair_finder *finder);

/* The overlap of any one `prediction` and `object`, as be_get_pair_overlap defines it. */
double be_look_up_overlap(const be_eval_set *eval_set, be_overlap_rule rule, uint32_t prediction,
                          uint32_t object, bool is_crowd);

/* Prepares be_find_pairs for the image that has `object_rows`. False if allocation fails. */
[[nodiscard]] BE_INLINE bool be_select_image(be_pair_finder *finder, be_span object_rows,
                                             be_pair_source source) {
    return source == BE_PAIRS_FROM_TABLE ||
           be_spatial_index_fill(&finder->spatial_index, finder->objects, object_rows, finder->pixel_offset);
}

/* Tables are in double precision, but BE_OVERLAP_FLOAT32 compares overlaps and thresholds in single. */
BE_INLINE double be_round_overlap(be_overlap_rule rule, double overlap) {
    return rule == BE_OVERLAP_FLOAT32 ? (float)overlap : overlap;
}

/* Writes to `pairs`, in no defined order, every pair of `query` with an object of `class_index` (or
 * BE_ANY_CLASS) whose overlap is at least `min_overlap`, and possibly some with less. Returns their count.
 * `pairs` needs one element more than the image has objects. */
BE_INLINE size_t be_find_pairs(const be_pair_finder *finder, uint32_t query, uint32_t class_index,
                               double min_overlap, be_pair_id *pairs, be_pair_source source) {
    if (source == BE_PAIRS_FROM_BOXES) {
        const be_box bounds = be_add_pixel_offset(&finder->query_boxes[query], finder->pixel_offset);
        return be_spatial_index_search_into(&finder->spatial_index, &bounds, class_index, min_overlap, pairs);
    }
    const be_span row = finder->table.rows[query];
    size_t count = 0;
    for (be_pair_id pair = row.first; pair < row.first + row.count; pair++) {
        const be_overlap_entry *entry = &finder->table.entries[pair];
        pairs[count] = pair;
        count +=
            (BE_MAX(be_round_overlap(finder->rule, entry->iou), entry->iof) >= min_overlap) &
            ((class_index == BE_ANY_CLASS) | (finder->objects->class_index[entry->object] == class_index));
    }
    return count;
}

BE_INLINE uint32_t be_get_pair_object(const be_pair_finder *finder, be_pair_id pair, be_pair_source source) {
    return source == BE_PAIRS_FROM_TABLE ? finder->table.entries[pair].object : pair;
}

/* The IoU; or with `is_crowd`, the intersection over the area of `query`. */
BE_INLINE double be_get_pair_overlap(const be_pair_finder *finder, uint32_t query, be_pair_id pair,
                                     bool is_crowd, be_pair_source source) {
    if (source == BE_PAIRS_FROM_TABLE)
        return is_crowd ? finder->table.entries[pair].iof
                        : be_round_overlap(finder->rule, finder->table.entries[pair].iou);
    return be_compute_overlap(finder->rule, &finder->query_boxes[query], &finder->object_boxes[pair],
                              is_crowd);
}

#endif
