/* A baseline made from an evaluation, with the values that its report would have. */
#ifndef BE_ANALYSIS_GATE_EVALUATED_BASELINE_H
#define BE_ANALYSIS_GATE_EVALUATED_BASELINE_H

#include "analysis/gate/baseline.h"

typedef struct be_baseline_source {
    const char *name;
    const be_evaluation *evaluation;
    const be_options *options;
    const be_notes *notes;
    const be_slices *slices[BE_MAX_IOU_TYPES]; /* parallel to the IoU types; NULL without --slice */
    bool is_full; /* adds the metrics that only --full-json saves, which cost more to compute */
} be_baseline_source;

/* The result points into what `source` names. The caller frees `baseline` also on failure. */
[[nodiscard]] bool be_make_baseline(be_baseline *baseline, const be_baseline_source *source,
                                    boxeval_error *error);

#endif
