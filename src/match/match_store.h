/* The match store: everything that ranking and accumulation need, without any geometry. A store can be
 * filtered by image and by max_dets. */
#ifndef BE_MATCH_MATCH_STORE_H
#define BE_MATCH_MATCH_STORE_H

#include "match/match_params.h"

/* The result of one prediction. In a lane where it is neither `tp` nor `ignored`, it is a false positive. */
typedef struct be_match_result {
    uint64_t tp, ignored;
    uint32_t rank; /* of a true positive: its index among its class's predictions in the image */
    /* The row of the object that it matched in operating_lane, or BE_NONE. With best_only, its best object
     * there, even if another prediction matched that. */
    uint32_t matched_object;
} be_match_result;

/* Most predictions overlap no object. They share the first results, indexed by a bit for each area range that
 * ignores them. */
#define BE_UNMATCHED_RESULT_COUNT (1U << BE_MAX_AREA_RANGES)
#define BE_NO_RESULT BE_NONE

typedef struct be_class_counts {
    uint32_t object_counts[BE_MAX_AREA_RANGES]; /* counted in each range */
    uint32_t image_count;                       /* that contain an object counted in the first range */
    uint32_t prediction_count;                  /* including excluded ones */
} be_class_counts;

/* The `lanes` in which a prediction matched an object, as a true positive or as ignored. */
typedef struct be_matched_pair {
    uint32_t prediction, object;
    uint64_t lanes;
} be_matched_pair;

/* be_match_instances borrows the const arrays and `objects` from the evaluation set, and be_filter_matches
 * borrows from its input; `arena` owns the rest. Only rows inside `prediction_rows` and `object_rows` belong
 * to the store.
 */
typedef struct be_match_store {
    be_match_params params; /* with its pointers cleared, except `image_order` */
    size_t image_count, class_count;
    const be_span *prediction_rows, *object_rows; /* of each image, in the order that breaks score ties */

    /* Prediction columns. An image's rows are in descending score, which also defines their ranks. */
    size_t prediction_row_count;
    const double *score;
    const uint32_t *class_index, *image;
    const uint32_t *ranks;  /* if set, replaces those ranks */
    uint32_t *result_index; /* of `results`; BE_NO_RESULT for an excluded prediction */
    be_match_result *results;

    /* Only `count`, `class_index`, `area` and `flags` are set. An image's rows are grouped by class. */
    be_instances objects;

    be_class_counts *classes;
    size_t prediction_count; /* in the images, including excluded ones */
    size_t truncated_count;  /* predictions that max_dets excluded */

    be_matched_pair *log; /* with params.log_pairs; by prediction, then object */
    size_t log_count;
    be_arena arena;
} be_match_store;

void be_match_store_free(be_match_store *store);

typedef struct be_match_filter {
    const uint32_t *images; /* indices in the store, in the new order; NULL selects all */
    size_t image_count;
    /* At most the store's. No result depends on a later prediction, so a lower limit needs no new matching.
     */
    uint32_t max_dets;
} be_match_filter;

/* Creates a view of `store`, which must outlive it and have been matched without skip_objects. Rows and the
 * `image` column keep their values, and the log is omitted. The caller frees `filtered` even on failure. */
[[nodiscard]] bool be_filter_matches(be_match_store *filtered, const be_match_store *store,
                                     const be_match_filter *filter, boxeval_error *error);

/* Adds one object to `classes`. `*last_counted_class` starts as BE_NONE in each image. */
static inline void be_count_object(be_class_counts *classes, uint32_t class_index, unsigned ignored_ranges,
                                   size_t range_count, uint32_t *last_counted_class) {
    typedef int32_t range_vector __attribute__((vector_size(BE_MAX_AREA_RANGES * sizeof(int32_t))));
    const int32_t counted_ranges = (int32_t)(~ignored_ranges & be_mask_low_bits(range_count));
    range_vector counts;
    memcpy(&counts, classes[class_index].object_counts, sizeof counts);
    counts -= (counted_ranges & (range_vector){1, 2, 4, 8, 16, 32, 64, 128}) > 0;
    memcpy(classes[class_index].object_counts, &counts, sizeof counts);
    if (!(ignored_ranges & 1)) {
        classes[class_index].image_count += class_index != *last_counted_class;
        *last_counted_class = class_index;
    }
}

/* Adds `class_count` elements of `classes`, and `truncated_count`, to the totals of `store`. */
void be_add_match_counts(be_match_store *store, const be_class_counts *classes, size_t truncated_count);

static inline bool be_is_true_positive(const be_match_result *result, unsigned lane) {
    return result->tp >> lane & 1;
}

static inline bool be_is_false_positive(const be_match_result *result, unsigned lane) {
    return !((result->tp | result->ignored) >> lane & 1);
}

#endif
