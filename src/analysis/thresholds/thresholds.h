/* A detector's operating points: one confidence for all classes, and one for each. */
#ifndef BE_ANALYSIS_THRESHOLDS_THRESHOLDS_H
#define BE_ANALYSIS_THRESHOLDS_THRESHOLDS_H

#include "analysis/thresholds/lrp.h"
#include "analysis/thresholds/objective.h"
#include "analysis/thresholds/operating_metrics.h"
#include "analysis/thresholds/saved_thresholds.h"

typedef enum be_threshold_source {
    BE_THRESHOLDS_OPTIMIZED,
    BE_THRESHOLDS_EXPLICIT, /* as the evaluation's confidence */
    BE_THRESHOLDS_APPLIED,  /* from a file */
} be_threshold_source;

typedef struct be_thresholds {
    be_threshold_source source;
    be_objective objective;
    bool was_optimized; /* the confidences were optimized for the objective, here or where they were saved */
    be_detections curves;
    be_operating_metrics overall, per_class;
    bool *uses_global_threshold; /* for each class: whether it uses the overall confidence */
    be_lrp mean_lrp, *class_lrps;
    be_notes notes;
} be_thresholds;

/* `saved` may be NULL. The caller frees `thresholds` also on failure, and before the evaluation. */
[[nodiscard]] bool be_find_thresholds(be_thresholds *thresholds, const be_evaluation *evaluation,
                                      const be_objective *objective, const be_saved_thresholds *saved,
                                      boxeval_error *error);
void be_thresholds_free(be_thresholds *thresholds);

be_target_status be_get_target_status(const be_objective *objective, const be_metric_row *row);

#endif
