/* The mAP lost to each error type: TIDE (Bolya et al., ECCV 2020), as tidecv computes it. */
#ifndef BE_ANALYSIS_ERRORS_TIDE_H
#define BE_ANALYSIS_ERRORS_TIDE_H

#include "analysis/errors/error_types.h"

typedef struct be_delta_ap {
    double ap; /* before any fix; NaN for a class without objects, as are its deltas */
    double delta_ap[BE_ERROR_TYPE_COUNT]; /* what fixing that type alone adds to `ap`; 0 or more */
} be_delta_ap;

/* Arrays are indexed by be_error_type. Predictions of every score count. */
typedef struct be_error_delta_ap {
    be_delta_ap mean;      /* over the IoU thresholds, as mAP is */
    be_delta_ap operating; /* at the operating IoU, as are the counts */
    size_t count[BE_ERROR_TYPE_COUNT];
} be_error_delta_ap;

typedef struct be_tide {
    const be_match_params *match_params;       /* the evaluation's, for its thresholds and max_dets */
    double iou, background_iou;                /* the operating IoU */
    size_t truncated_count;                    /* predictions that max_dets excluded */
    be_error_delta_ap overall;                 /* means are over the classes that have objects */
    be_error_delta_ap *classes;                /* a prediction is counted under its predicted class */
    be_error_type ranked[BE_ERROR_TYPE_COUNT]; /* by descending mean delta AP */
} be_tide;

/* `arena` owns the result. */
[[nodiscard]] bool be_compute_tide(be_tide *tide, const be_evaluation *evaluation, be_arena *arena,
                                   boxeval_error *error);

#endif
