/* A gate for CI: rules that predictions have to meet, alone or against a baseline (docs/check.md).
 *
 *     boxeval_gate *gate = boxeval_gate_new(&error);
 *     boxeval_gate_set(gate, "baseline", "baseline.json", &error);
 *     boxeval_gate_set(gate, "max-drop", "0.005", &error);
 *     boxeval_check *check = boxeval_check_new(gate, "gt.json", &predictions, 1, NULL, &error);
 *     bool passed = check && boxeval_check_passed(check);
 */
#ifndef BOXEVAL_GATE_H
#define BOXEVAL_GATE_H

#include <boxeval/evaluation.h>
#include <boxeval/table.h>

typedef struct boxeval_gate boxeval_gate;

BOXEVAL_API boxeval_gate *boxeval_gate_new(boxeval_error *error);
BOXEVAL_API void boxeval_gate_free(boxeval_gate *gate);

/* The option of boxeval_gate_set at `index`, or NULL if `index` is out of range. */
BOXEVAL_API const boxeval_option_info *boxeval_get_gate_option(size_t index);

/* Takes a rule or baseline option of `boxeval check`, such as ("min", "mAP50=0.6"), and copies the value. A
 * switch takes "true" or "false". Rules and shards accumulate, "baseline" may be set once, and any other
 * value replaces an earlier one. After a failure the gate can only be freed: every check with it fails. */
BOXEVAL_API bool boxeval_gate_set(boxeval_gate *gate, const char *name, const char *value,
                                  boxeval_error *error);

typedef struct boxeval_check boxeval_check;

/* Loads and evaluates as boxeval_load and boxeval_evaluate do, with the baseline's options for those that
 * `options` omits, and applies the rules. A failed rule is a result, not an error. NULL means that they could
 * not be applied: there is none, one names no metric or class, or the baseline is not comparable. The gate
 * has to outlive the result, unchanged. */
BOXEVAL_API boxeval_check *boxeval_check_new(const boxeval_gate *gate, const char *ground_truth,
                                             const char *const *predictions, size_t prediction_count,
                                             const boxeval_options *options, boxeval_error *error);
/* The same for loaded data, from files or memory. A saved report supplies only scoring options: loading
 * options that make the data incomparable with it are an error. `baseline_data` replaces the option
 * "baseline-predictions", and may be NULL. Both have to outlive the result. */
BOXEVAL_API boxeval_check *boxeval_check_data(const boxeval_gate *gate, const boxeval_data *data,
                                              const boxeval_data *baseline_data,
                                              const boxeval_options *options, boxeval_error *error);
/* The same for evaluations, with their own options. One is recomputed, and not modified, if the baseline
 * supplies a scoring option that it lacks. */
BOXEVAL_API boxeval_check *boxeval_check_evaluation(const boxeval_gate *gate,
                                                    const boxeval_evaluation *evaluation,
                                                    const boxeval_evaluation *baseline_evaluation,
                                                    boxeval_error *error);
BOXEVAL_API void boxeval_check_free(boxeval_check *check);

BOXEVAL_API bool boxeval_check_passed(const boxeval_check *check);
/* The check owns them. */
BOXEVAL_API const boxeval_note *boxeval_check_notes(const boxeval_check *check, size_t *count);

/* As text, Markdown, JUnit XML or JSON, for boxeval_text_free. */
BOXEVAL_API char *boxeval_check_render(const boxeval_check *check, boxeval_format format,
                                       boxeval_error *error);
/* The same for a check that failed with `cause`: the text that replaces an earlier run's results. */
BOXEVAL_API char *boxeval_check_render_error(const boxeval_error *cause, boxeval_format format,
                                             boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_check_get_table_name(const boxeval_check *check, size_t index);
BOXEVAL_API boxeval_table *boxeval_check_get_table(const boxeval_check *check, const char *name,
                                                   boxeval_error *error);

#endif
