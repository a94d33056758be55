/* The values of be_detector_metrics at specified confidence thresholds. */
#ifndef BE_ANALYSIS_THRESHOLDS_OPERATING_METRICS_H
#define BE_ANALYSIS_THRESHOLDS_OPERATING_METRICS_H

#include "analysis/thresholds/detections.h"

typedef struct be_metric_row {
    double confidence; /* NaN if there is no threshold (which rejects all), or it differs by class */
    be_binary_metrics by_level[BE_LEVEL_COUNT];
} be_metric_row;

/* NaN if undefined. */
static inline double be_get_row_metric(const be_metric_row *row, const be_metric_spec *spec) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers compute the rows first
    return row->by_level[spec->level].values[spec->id];
}

typedef struct be_operating_metrics {
    be_metric_row micro;    /* the overall metrics, from pooled counts */
    be_metric_row macro;    /* means over the classes that have objects */
    be_metric_row *classes; /* indexed as in the evaluation set */
} be_operating_metrics;

/* At the evaluation's operating confidence. The caller frees `metrics` also on failure. */
[[nodiscard]] bool be_compute_operating_metrics(be_operating_metrics *metrics,
                                                const be_evaluation *evaluation, boxeval_error *error);
/* The same at `confidence` or, if `class_confidences` is given, at its value for each class. */
[[nodiscard]] bool be_compute_operating_metrics_at(be_operating_metrics *metrics,
                                                   const be_detections *detections, double confidence,
                                                   const double *class_confidences,
                                                   const be_cost_params *cost_params, boxeval_error *error);
void be_operating_metrics_free(be_operating_metrics *metrics);

#endif
