/* The spellings of a metric's name that users may type, such as AP50 or mAP@[.5:.95] (docs/eval.md). Callers
 * first remove the IoU type with be_parse_type_prefix. */
#ifndef BE_METRICS_METRIC_NAMES_H
#define BE_METRICS_METRIC_NAMES_H

#include "metrics/evaluation.h"

typedef struct be_metric_name {
    char text[64];
} be_metric_name;

/* The name as a report has it, except for its case: compare the result with be_casecmp. A range of IoU
 * thresholds becomes "mAP" only if `thresholds` spans it. `thresholds` may be NULL if `threshold_count` is 0.
 */
be_metric_name be_normalize_metric_name(const char *name, const double *thresholds, size_t threshold_count);

/* As be_find_metric, for any spelling. */
const be_summary_metric *be_find_typed_metric(const be_evaluation *evaluation, const char *name);

#endif
