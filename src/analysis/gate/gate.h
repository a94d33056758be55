/* Checks an evaluation against a gate's rules (docs/check.md). */
#ifndef BE_ANALYSIS_GATE_GATE_H
#define BE_ANALYSIS_GATE_GATE_H

#include "analysis/compare/bootstrap.h"
#include "analysis/gate/rules.h"

typedef enum be_rule_status {
    BE_STATUS_FAILED,
    BE_STATUS_PASSED,
    BE_STATUS_SKIPPED, /* a class or slice that a rule for all of them excludes */
    BE_STATUS_COUNT
} be_rule_status;

/* One rule, or one class or slice under a rule for all of them. Numbers that do not apply are NaN. */
typedef struct be_gate_result {
    const be_gate_rule *rule;
    const char *name;    /* of the metric as in JSON, or the note's code */
    uint32_t type_index; /* among the evaluation's IoU types; 0 for a note */
    uint32_t class_index;
    const be_slice *slice; /* NULL unless the result is about one; the baseline's if this run lacks it */
    double baseline, value;
    double margin;            /* how much worse the metric could be; negative past the limit */
    be_change delta_interval; /* the interval of the change, with --significant */
    be_rule_status status;
    const char *reason; /* "" for a plain pass */
} be_gate_result;

/* The caller sets the fields down to `baseline_evaluation`, and zeroes the rest. */
typedef struct be_gate {
    const be_gate_rules *rules;
    const be_evaluation *evaluation;
    const be_notes *notes;
    const be_slices *slices[BE_MAX_IOU_TYPES]; /* parallel to the IoU types; NULL without --slice */
    const be_baseline *baseline;               /* comparable, or NULL where no rule needs one */
    /* These are set only for --significant. `bootstraps` is parallel to the IoU types of `evaluation`, each
     * paired with that of `baseline_evaluation`, and is zeroed for a type without a drop rule. `bootstrap` is
     * any that ran. */
    const be_bootstrap *bootstraps, *bootstrap;
    const be_evaluation *baseline_evaluation;

    be_gate_result *results; /* failures first; then by rule, IoU type and margin */
    size_t result_count, capacity;
    size_t counts[BE_STATUS_COUNT];
    be_arena arena;
} be_gate;

/* The evaluation has every IoU type of the rules and the baseline, and the baseline those of the drop rules.
 * Fails on a rule that cannot be applied; a violated rule is a result. The caller frees the gate also on
 * failure. */
[[nodiscard]] bool be_apply_gate(be_gate *gate, boxeval_error *error);
void be_gate_free(be_gate *gate);

/* NULL if no note has the code. */
const boxeval_note *be_find_note(const be_notes *notes, const char *code);

static inline bool be_has_gate_passed(const be_gate *gate) {
    return gate->counts[BE_STATUS_PASSED] && !gate->counts[BE_STATUS_FAILED];
}

#endif
