/* Evaluates the models of a check, and applies its gate. */
#ifndef BE_API_CHECK_RUN_H
#define BE_API_CHECK_RUN_H

#include "analysis/gate/config.h"
#include "analysis/gate/gate.h"
#include "api/handles.h"

/* One model's predictions. The caller may supply `data`, or both that and `evaluation`. */
typedef struct be_model_run {
    const boxeval_data *data;
    const boxeval_evaluation *evaluation;
    boxeval_data *owned_data;
    boxeval_evaluation *owned_evaluation;
    boxeval_options *options; /* the user's options, merged with the baseline's */
    be_string_buffer inherited;
    bool has_explicit_types; /* --iou-type came from the user */
} be_model_run;

struct boxeval_check {
    const be_gate_config *config;
    be_model_run candidate_run, baseline_run; /* the second only with the baseline's predictions */
    be_baseline computed_baseline;            /* of baseline_run */
    be_notes notes;
    be_bootstrap bootstraps[BE_MAX_IOU_TYPES];
    be_gate core;
};

/* Sets `run->options`. */
[[nodiscard]] bool be_resolve_run_options(be_model_run *run, const boxeval_options *options,
                                          const be_gate_config *config, boxeval_error *error);
/* Prefixes a usage error with the inherited options, since it may name one that the user never set. Returns
 * false. */
bool be_fail_inherited(const be_model_run *run, boxeval_error *error);
/* For runs that have their data and options. */
[[nodiscard]] bool be_run_check(boxeval_check *check, boxeval_error *error);

#endif
