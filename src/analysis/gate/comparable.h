/* Whether a baseline's metrics are comparable with an evaluation's. */
#ifndef BE_ANALYSIS_GATE_COMPARABLE_H
#define BE_ANALYSIS_GATE_COMPARABLE_H

#include "analysis/gate/baseline.h"
#include "metrics/evaluation.h"

/* The differences in ground truth and settings, separated by semicolons; empty if there are none. `params`
 * are those of the protocol of `current`. The caller frees the result. */
be_string_buffer be_list_differences(const be_saved_options *baseline, const be_saved_options *current,
                                     const be_match_params *params, bool compares_class_maps);

/* Fails with a list of all differences. `options` are those of `all_types`, which includes the baseline's IoU
 * types. How the predictions were stored may differ, and so may whatever cannot have changed the baseline's
 * metrics. */
[[nodiscard]] bool be_check_comparable(const be_baseline *baseline, const be_evaluation *all_types,
                                       const be_options *options, boxeval_error *error);

/* Fills in the baseline's index of each of the evaluation's classes. Only one without objects may be missing
 * (BE_NONE). */
[[nodiscard]] bool be_map_baseline_classes(const be_baseline *baseline, const be_evaluation *evaluation,
                                           uint32_t *baseline_indices, boxeval_error *error);

#endif
