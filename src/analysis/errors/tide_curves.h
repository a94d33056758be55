/* Internal declarations for tide.c and its kernel: the AP of each class before and after each fix. */
#ifndef BE_ANALYSIS_ERRORS_TIDE_CURVES_H
#define BE_ANALYSIS_ERRORS_TIDE_CURVES_H

#include "analysis/errors/error_types.h"

/* Before any fix. The other curves are indexed by error type. */
#define BE_UNFIXED_CURVE BE_ERROR_TYPE_COUNT
#define BE_TIDE_CURVE_COUNT (BE_ERROR_TYPE_COUNT + 1)

typedef double be_tide_aps[BE_TIDE_CURVE_COUNT]; /* NaN where AP is undefined */

/* The evaluation's ranking, with equal scores in tidecv's order. The arrays are indexed by rank. */
typedef struct be_tide_ranking {
    const uint32_t *class_start;
    uint32_t *rows;     /* padded with valid rows to a whole word beyond the last rank */
    uint32_t *tie_ends; /* the first later rank that has another score or class */
} be_tide_ranking;

typedef struct be_tide_curve_params {
    const be_tide_ranking *ranking;
    const be_match_store *matches;
    const be_error_masks *masks;  /* of each prediction */
    const uint16_t *missed_masks; /* of each object */
    size_t threshold_count;       /* of the masks */
    /* The classification errors that a fix converts, by the class of their object and then by rank. `index`
     * is the rank that each would have in that class, and `payload` is the mask of its thresholds. */
    const be_sort_item *reclassified;
    const uint32_t *reclassified_start; /* of each class, and then the total count */
    be_tide_aps *aps;                   /* the result: [threshold * class_count + class] */
} be_tide_curve_params;

/* False if allocation fails. */
typedef bool be_compute_tide_aps_kernel(const be_tide_curve_params *params, unsigned thread_count);
BE_DECLARE_KERNEL(be_compute_tide_aps_kernel, be_compute_tide_aps);

#endif
