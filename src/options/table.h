/* The one declaration of each option. Help, the manual page, completions, Python's keywords, parsing, the
 * report's "settings", and inheritance from and comparison with a baseline all follow from its row. */
#ifndef BE_OPTIONS_TABLE_H
#define BE_OPTIONS_TABLE_H

#include "options/parsers.h"
#include "options/values.h"

constexpr size_t BE_MAX_OPTIONS = 64;

/* What a check does with the baseline's value if the user omits the option. */
typedef enum be_inheritance : uint8_t {
    BE_INHERIT_NEVER,
    BE_INHERIT_EXPLICIT,   /* uses it if it was explicit */
    BE_INHERIT_SAME_FORMAT /* makes it a default for predictions in the baseline's format */
} be_inheritance;

/* When a value that differs from the baseline's is an error. These are bits. */
typedef enum be_compare_condition : uint8_t {
    BE_COMPARE_ALWAYS = 1,
    BE_COMPARE_IF_EXPLICIT = 2, /* in the baseline */
    BE_COMPARE_IF_SAME_RULE_SET = 4,
    BE_COMPARE_IF_SAME_GT = 8,
    BE_COMPARE_IF_OTHER_GT = 16,          /* as a possible cause of that error */
    BE_COMPARE_IF_CLASS_IDS = 32,         /* both runs' predictions have class ids, in one format */
    BE_COMPARE_IF_CLASS_IDS_SAME_GT = 64, /* both of those conditions */
    BE_COMPARE_IF_BOTH_SET = 128,         /* for an option of one IoU type: both runs evaluated that type */
} be_compare_condition;

typedef enum be_input_role : uint8_t {
    BE_ROLE_GT = 1,
    BE_ROLE_PREDICTIONS = 2
} be_input_role;

typedef struct be_option {
    boxeval_option_info info;
    be_option_parser *parse;
    size_t field;         /* an offset in be_options, for `parse` and `get` */
    unsigned path_inputs; /* be_input_role bits: unless 0, one of these inputs has to be read from files */
    bool is_repeatable;   /* each value adds a line */
    bool is_report_only;  /* a loading option that only the evaluation's own report shows */

    /* The rest is zero for an option that reports do not save. */
    const char *key; /* saved baselines have it forever (docs/baselines.md) */
    be_value_type type;
    be_option_getter *get;
    bool has_default; /* always has a value, so the report's "chosen" lists it if that is explicit */
    bool is_optional; /* the reports of release 0.1.0 lack it */
    bool needs_sizes; /* neither inherited nor compared where image sizes are unknown */
    be_inheritance inheritance;
    unsigned compare_conditions;
} be_option;

/* In the order of help text and of the report's "settings". */
extern const be_option be_option_table[];
extern const size_t be_option_count;

/* The option's index in the table, or be_option_count. */
size_t be_find_option(const char *name);

/* Parses `text`, which must outlive `options`. A failure leaves `options` unchanged. */
[[nodiscard]] bool be_parse_option(be_options *options, const be_option *option, const char *text,
                                   boxeval_error *error);

#endif
