/* A gate's rules as the user specifies them. Their metrics and classes are resolved only once the data is
 * loaded.
 */
#ifndef BE_ANALYSIS_GATE_RULES_H
#define BE_ANALYSIS_GATE_RULES_H

#include "analysis/gate/metric_values.h"

/* With fewer, one object moves a class's metrics by over 0.1. */
#define BE_DEFAULT_MIN_OBJECTS 10

typedef enum be_rule_kind {
    BE_RULE_MIN,
    BE_RULE_MAX,
    BE_RULE_DROP, /* a regression, which for some metrics is an increase */
    BE_RULE_NOTE,
} be_rule_kind;

typedef struct be_gate_rule {
    be_rule_kind kind;
    const char *option, *value;  /* as specified */
    const char *file;            /* that contains it, or NULL */
    const char *name;            /* of the metric, or the note's code */
    const be_iou_type *iou_type; /* NULL unless the metric's name has one */
    const char *class_name;      /* NULL unless one class is named */
    const char *slice_name;      /* NULL unless one slice is named */
    bool every_class;
    bool is_per_slice; /* for the named slice, or else for every slice */
    bool is_implicit;  /* for a note that fails the gate by default */
    double limit;
    be_metric_info metric; /* all zero for a note */
} be_gate_rule;

/* Start from {}. */
typedef struct be_gate_rules {
    be_gate_rule *rules;
    size_t count, capacity;
    uint32_t min_objects; /* 0 for the default */
    bool significant;
    const char **allowed_codes; /* of notes; each once */
    size_t allowed_count, allowed_capacity;
    be_arena arena;
} be_gate_rules;

/* What kind of rule an option specifies. */
typedef struct be_rule_syntax {
    be_rule_kind kind;
    bool every_class;
    const char *example;
    bool is_per_slice;
} be_rule_syntax;

/* Parses a value such as "person:recall=0.9". `option_name` must outlive the rules. */
[[nodiscard]] bool be_add_gate_rule(be_gate_rules *rules, const char *option_name,
                                    const be_rule_syntax *syntax, const char *value, boxeval_error *error);
/* `value` is a comma-separated list of codes. */
[[nodiscard]] bool be_allow_note_codes(be_gate_rules *rules, const char *value, boxeval_error *error);
void be_gate_rules_free(be_gate_rules *rules);

/* Fails unless an evaluation can raise the code. */
[[nodiscard]] bool be_check_note_code(const char *code, boxeval_error *error);
/* Whether some --fail-on names the code. */
bool be_has_note_rule(const be_gate_rules *rules, const char *code);
/* Whether a note invalidates a result, and --allow does not name it. */
bool be_is_blocking_note(const be_gate_rules *rules, const char *code);

/* For a rule whose metric is known to exist. A limit in percent would give a minimum that always fails or,
 * worse, a maximum that always passes. */
[[nodiscard]] bool be_check_limit(const be_gate_rule *rule, boxeval_error *error);

/* The union of the rules' requirements. */
typedef struct be_gate_requirements {
    bool baseline;
    bool full_metrics;           /* some that a plain report lacks */
    bool full_baseline;          /* the baseline's values of such metrics */
    bool confidence;             /* a metric at the operating point */
    bool baseline_at_confidence; /* the baseline's metric there */
    bool slices, baseline_slices;
} be_gate_requirements;
be_gate_requirements be_get_gate_requirements(const be_gate_rules *rules);
/* Those of the rules that may apply to `iou_type`. */
be_gate_requirements be_get_type_requirements(const be_gate_rules *rules, const be_iou_type *iou_type);
/* Adds the types that the rules name, or only those that drop rules name. */
void be_add_rule_types(be_iou_types *types, const be_gate_rules *rules, bool drops_only);

#endif
