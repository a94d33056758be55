/* One result of every analysis, on a dataset that is small enough to evaluate by hand (see results.c). */
#ifndef BE_TESTS_SUPPORT_RESULTS_H
#define BE_TESTS_SUPPORT_RESULTS_H

#include <boxeval/boxeval.h>

#include "base/string_buffer.h"

typedef enum result_kind : uint8_t {
    RESULT_EVALUATION, /* with slices and intervals */
    RESULT_PROTOCOLS,  /* an evaluation under every protocol */
    RESULT_DIAGNOSIS,
    RESULT_THRESHOLDS,
    RESULT_COMPARISON,
    RESULT_CHECK,
    RESULT_LINT,
    RESULT_CLASSIFICATION,
    RESULT_KIND_COUNT
} result_kind;

typedef struct result_inputs {
    boxeval_input ground_truth, predictions[2];
    const boxeval_classifier_input *classifier; /* NULL to read `classifier_path` */
    const char *classifier_path;
} result_inputs;

extern const result_inputs array_inputs;

typedef struct result_set {
    boxeval_options *options;
    boxeval_data *data[2];
    boxeval_evaluation *evaluations[2], *protocols;
    boxeval_diagnosis *diagnosis;
    boxeval_thresholds *thresholds;
    boxeval_comparison *comparison;
    boxeval_gate *gate;
    boxeval_check *check;
    boxeval_lint *lint;
    boxeval_classification *classification;
} result_set;

/* The caller frees `results` whatever the outcome. */
[[nodiscard]] bool compute_results(result_set *results, const result_inputs *inputs, boxeval_error *error);
void free_results(result_set *results);

const char *get_table_name(const result_set *results, result_kind kind, size_t index);
boxeval_table *get_table(const result_set *results, result_kind kind, const char *name, boxeval_error *error);

/* "" if the cell is undefined. The result points into `buffer` or the table. */
const char *format_cell(const boxeval_column *column, size_t row, be_decimal *buffer);
/* The table as CSV without quoting, for boxeval_text_free. Frees the table. NULL if `table` is. */
char *format_table(boxeval_table *table, boxeval_error *error);

#endif
