/* Checking ground truth, alone or with predictions, and reporting everything wrong with it at once.
 * docs/lint.md lists the checks. */
#ifndef BOXEVAL_LINT_H
#define BOXEVAL_LINT_H

#include <boxeval/shapes.h>
#include <boxeval/table.h>

typedef struct boxeval_lint boxeval_lint;

#define BOXEVAL_FINDING_EXAMPLES 5

typedef struct boxeval_finding {
    const char *code; /* stable; the wording is not */
    boxeval_severity severity;
    size_t count;
    const char *message;
    const char *examples[BOXEVAL_FINDING_EXAMPLES]; /* the first cases, each with its location */
    size_t example_count;
} boxeval_finding;

/* Without the option "split", every split is checked, and the predictions are joined with the default one.
 * `prediction_count` may be 0. Bad data gives findings; only a wrong option, a file that cannot be opened or
 * a lack of memory gives an error. */
BOXEVAL_API boxeval_lint *boxeval_lint_new(const char *ground_truth, const char *const *predictions,
                                           size_t prediction_count, const boxeval_options *options,
                                           boxeval_error *error);
/* The same for any inputs. `predictions` may be NULL. */
BOXEVAL_API boxeval_lint *boxeval_lint_inputs(const boxeval_input *ground_truth,
                                              const boxeval_input *predictions,
                                              const boxeval_options *options, boxeval_error *error);
/* The same with shapes. */
BOXEVAL_API boxeval_lint *boxeval_lint_shape_inputs(const boxeval_shape_input *ground_truth,
                                                    const boxeval_shape_input *predictions,
                                                    const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_lint_free(boxeval_lint *lint);

/* Whether lint can report a finding with this code. */
BOXEVAL_API bool boxeval_is_lint_code(const char *code);
/* Downgrades the findings with this code, if there are any, to notes. */
BOXEVAL_API void boxeval_lint_allow(boxeval_lint *lint, const char *code);

/* The findings, errors first. The lint owns them. */
BOXEVAL_API const boxeval_finding *boxeval_lint_findings(const boxeval_lint *lint, size_t *count);

/* The findings and the dataset's counts, for boxeval_text_free. CSV has the counts alone. */
BOXEVAL_API char *boxeval_lint_render(const boxeval_lint *lint, boxeval_format format, boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_lint_get_table_name(const boxeval_lint *lint, size_t index);
BOXEVAL_API boxeval_table *boxeval_lint_get_table(const boxeval_lint *lint, const char *name,
                                                  boxeval_error *error);

#endif
