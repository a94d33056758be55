/* The search for the best pair of NMS IoU and overall confidence. */
#ifndef BE_ANALYSIS_THRESHOLDS_NMS_SWEEP_H
#define BE_ANALYSIS_THRESHOLDS_NMS_SWEEP_H

#include "analysis/thresholds/thresholds.h"

typedef struct be_nms_step {
    double iou, map;
    size_t prediction_count; /* after NMS */
    be_metric_row metrics;   /* pooled, at the confidence that is best for this IoU */
} be_nms_step;

typedef struct be_nms_sweep {
    be_nms_step steps[BE_MAX_THRESHOLDS]; /* by ascending IoU */
    size_t step_count, best_index;
} be_nms_sweep;

/* Evaluates the primary IoU type of `eval_set` after NMS at each of `options->nms_ious`. */
[[nodiscard]] bool be_sweep_nms(be_nms_sweep *sweep, const be_eval_set *eval_set, const be_options *options,
                                const be_objective *objective, boxeval_error *error);

#endif
