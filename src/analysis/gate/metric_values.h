/* The values of the metrics that a gate accepts, overall or for a class, from an evaluation or a baseline.
 * They are the evaluation's own metrics and be_detector_metrics. */
#ifndef BE_ANALYSIS_GATE_METRIC_VALUES_H
#define BE_ANALYSIS_GATE_METRIC_VALUES_H

#include "analysis/gate/baseline.h"
#include "analysis/thresholds/operating_metrics.h"
#include "metrics/summary.h"

#define BE_OVERALL BE_NONE /* a class index that means all classes */

/* The classes that one class, or BE_OVERALL, stands for. */
static inline be_span be_get_class_span(uint32_t class_index, size_t class_count) {
    return class_index == BE_OVERALL ? (be_span){0, (uint32_t)class_count} : (be_span){class_index, 1};
}

/* For rules, which are parsed before there is an evaluation. An unknown name is treated as an AP or AR metric
 * of some protocol. */
const be_metric_info *be_get_metric_info(const char *name);

/* Whether the total TP, FP and FN of boxes and the image count determine the metric. */
bool be_is_function_of_counts(const be_metric_spec *spec);
double be_compute_from_counts(const be_metric_spec *spec, be_counts counts, size_t image_count);

/* NULL past the last. */
const be_metric_spec *be_get_gate_metric(const be_evaluation *evaluation, size_t index);
/* For any spelling (metrics/metric_names.h); NULL if unknown. */
const be_metric_spec *be_find_gate_metric(const be_evaluation *evaluation, const char *name);

/* The evaluation's entry for a metric that is a class mean; NULL for a micro average. */
static inline const be_summary_metric *be_get_summary_metric(const be_evaluation *evaluation,
                                                             const be_metric_spec *spec) {
    return spec->is_micro ? NULL : be_find_metric(evaluation, be_get_metric_name(spec));
}

/* NaN if undefined. `operating` is the result of be_compute_operating_metrics. */
double be_get_gate_metric_value(const be_evaluation *evaluation, const be_operating_metrics *operating,
                                const be_metric_spec *spec, uint32_t class_index);

/* Start from {.evaluation = ...}. */
typedef struct be_metric_reader {
    const be_evaluation *evaluation;
    be_operating_metrics operating; /* computed on first use, since the cost is near that of an evaluation */
} be_metric_reader;

/* `value` is NaN if undefined. */
[[nodiscard]] bool be_read_metric(be_metric_reader *reader, const be_metric_spec *spec, uint32_t class_index,
                                  double *value, boxeval_error *error);
void be_metric_reader_free(be_metric_reader *reader);

/* Whether a report has the metric even if it is not a full one. */
bool be_is_always_saved(const char *name, bool is_per_class);
/* `baseline_class_index` indexes the baseline's classes, and fppi is computed over `image_count`. NaN if
 * undefined; fails if absent or out of range. */
[[nodiscard]] bool be_read_baseline_metric(const be_baseline *baseline, const be_metric_spec *spec,
                                           uint32_t baseline_class_index, size_t image_count, double *value,
                                           boxeval_error *error);

#endif
