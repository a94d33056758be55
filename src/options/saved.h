/* What was evaluated, and how: a report's "protocol", "rule_set", "settings" and "inputs". */
#ifndef BE_OPTIONS_SAVED_H
#define BE_OPTIONS_SAVED_H

#include "metrics/evaluation.h"
#include "options/table.h"

typedef struct be_saved_options {
    be_option_value values[BE_MAX_OPTIONS]; /* in the order of be_option_table */
    const char *rule_set; /* NULL in a report of 0.1.0; be_get_saved_rule_set resolves that */
    double image_count, object_count, prediction_count;
    bool sizes_known;
    const char *fingerprint, *size_fingerprint; /* the second may be NULL */
    const char *shape_fingerprint;              /* NULL for boxes alone */
    const char *gt_format, *prediction_format;
} be_saved_options;

/* The result points into `evaluation`, `options` and `arena`. False if memory runs out. */
[[nodiscard]] bool be_save_options(be_saved_options *saved, const be_evaluation *evaluation,
                                   const be_options *options, be_arena *arena);

/* `name` must be that of an option. */
static inline const be_option_value *be_get_saved_option(const be_saved_options *saved, const char *name) {
    return &saved->values[be_find_option(name)];
}

#endif
