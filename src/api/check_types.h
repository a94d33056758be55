/* The IoU types that a check evaluates (docs/check.md). */
#ifndef BE_API_CHECK_TYPES_H
#define BE_API_CHECK_TYPES_H

#include "analysis/gate/rules.h"
#include "api/handles.h"

typedef struct be_type_sources {
    const be_eval_set *eval_set;
    be_iou_types run_types;      /* what the run has without a gate */
    bool is_explicit;            /* the user chose `run_types` */
    bool is_baseline_run;        /* only drop rules read it */
    const be_baseline *baseline; /* may be NULL */
    const be_gate_rules *rules;
} be_type_sources;

/* The types of the baseline and of the rules are required. Fails if the run cannot have one of them. */
[[nodiscard]] bool be_choose_check_types(be_type_request *request, const be_type_sources *sources,
                                         boxeval_error *error);

#endif
