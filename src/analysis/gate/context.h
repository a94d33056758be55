/* What the files that apply a gate share. */
#ifndef BE_ANALYSIS_GATE_CONTEXT_H
#define BE_ANALYSIS_GATE_CONTEXT_H

#include "analysis/gate/class_drops.h"
#include "analysis/gate/gate.h"
#include "join/class_finder.h"

/* A value on the limit passes, although in doubles 0.8 - 0.7 is above 0.1 and a perfect mAP may be below 1.
 */
#define BE_LIMIT_TOLERANCE 1e-12
#define BE_NO_PREDICTIONS_REASON "there are no predictions"

/* Of one IoU type. */
typedef struct be_gate_context {
    be_gate *gate;
    uint32_t type_index;
    const be_evaluation *evaluation;
    const be_slices *slices;
    const be_baseline *baseline; /* NULL if there is none, or it lacks the type */
    const be_bootstrap *bootstrap;
    const be_evaluation *baseline_evaluation;
    be_metric_reader reader;
    be_class_finder finder;
    uint32_t *baseline_class_indices; /* the baseline's index of each class */
    bool *has_vanished;               /* for each class; NULL without a baseline */
    boxeval_error *error;
} be_gate_context;

static inline uint32_t be_get_min_objects(const be_gate_rules *rules) {
    return rules->min_objects ? rules->min_objects : BE_DEFAULT_MIN_OBJECTS;
}

/* results.c. A new result has failed until its status is set. NULL after an error. */
be_gate_result *be_add_result(be_gate_context *context, const be_gate_rule *rule, const char *name,
                              uint32_t class_index);
[[nodiscard]] bool be_set_status(be_gate_context *context, be_gate_result *result, be_rule_status status,
                                 const char *format, ...) BE_PRINTF(4, 5);
/* Skips a result of a rule for every class or slice that has too few objects. */
[[nodiscard]] bool be_skip_if_few_objects(be_gate_context *context, be_gate_result *result,
                                          size_t object_count, bool has_vanished);
/* Sets the margin and status of a result that has its values. `spec` is that of its metric. */
[[nodiscard]] bool be_decide_status(be_gate_context *context, be_gate_result *result,
                                    const be_metric_spec *spec, bool has_vanished);

/* baseline_checks.c: validates `context->baseline`, and maps its classes. */
[[nodiscard]] bool be_prepare_baseline(be_gate_context *context);

/* note_rules.c */
[[nodiscard]] bool be_apply_note_rule(be_gate_context *context, const be_gate_rule *rule);
[[nodiscard]] bool be_apply_implicit_note_rules(be_gate_context *context);

/* class_rules.c: an overall rule, or one for a class or for every class. */
[[nodiscard]] bool be_apply_class_rule(be_gate_context *context, const be_gate_rule *rule,
                                       const be_metric_spec *spec);

/* slice_rules.c */
[[nodiscard]] bool be_apply_slice_rule(be_gate_context *context, const be_gate_rule *rule,
                                       const be_metric_spec *spec);

#endif
