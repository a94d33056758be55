/* A metric's drop, split by class: the parts that --significant must not exempt as noise (docs/check.md). */
#ifndef BE_ANALYSIS_GATE_CLASS_DROPS_H
#define BE_ANALYSIS_GATE_CLASS_DROPS_H

#include "analysis/compare/estimate.h"
#include "analysis/gate/metric_values.h"

typedef struct be_evaluation_pair {
    const be_evaluation *baseline, *candidate;
    /* For each class of the candidate. */
    const uint32_t *baseline_class_indices;
    const bool *has_vanished;
} be_evaluation_pair;

/* Both drops are on the scale of the metric. */
typedef struct be_class_drops {
    double vanished_drop;
    be_examples vanished_names;
    /* Net, over the classes that gain or that lose several objects; over all, if many lose a few. */
    double bulk_drop, lost_object_count;
} be_class_drops;

/* `metric` is the candidate's. `class_index` may be BE_OVERALL. */
be_class_drops be_compute_class_drops(const be_evaluation_pair *pair, const be_summary_metric *metric,
                                      uint32_t class_index);

/* Whether the bulk drop exceeds `limit`, loses many objects, and is reversed by almost no resample. An
 * interval can contain 0 only because few images or groups have the drop; noise would also cause gains. */
bool be_is_one_sided_drop(const be_class_drops *drops, const be_change *change, double limit);

/* Whether the bulk drop exceeds `limit`, loses many objects, and is a large part of `baseline_value`. If a
 * few images or groups have most objects, even a collapse has an interval that contains 0. */
bool be_is_severe_drop(const be_class_drops *drops, const be_metric_info *metric, double baseline_value,
                       double limit);

#endif
