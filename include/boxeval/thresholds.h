/* Choosing a detector's confidence, overall and for each class, and counting its false positives at that
 * confidence. */
#ifndef BOXEVAL_THRESHOLDS_H
#define BOXEVAL_THRESHOLDS_H

#include <boxeval/evaluation.h>
#include <boxeval/goal.h>
#include <boxeval/table.h>

typedef struct boxeval_thresholds boxeval_thresholds;

/* Lets boxeval_load accept ground truth that has images and no objects. False positives are defined on such a
 * background-only test set; mAP and recall are not. */
BOXEVAL_API void boxeval_options_allow_no_objects(boxeval_options *options);

/* Fails on a malformed goal, so it can run before slow work. */
BOXEVAL_API bool boxeval_check_thresholds_goal(const boxeval_goal *goal, boxeval_error *error);

/* A NULL goal means the best F1. No threshold is optimized if the evaluation was given the option "conf", or
 * if `saved_path` names a JSON file of earlier thresholds. Each IoU type has its own. The name of a metric or
 * table may start with one, as "segm.confidence" does, and otherwise means the first. The evaluation has to
 * outlive the result. */
BOXEVAL_API boxeval_thresholds *boxeval_find_thresholds(const boxeval_evaluation *evaluation,
                                                        const boxeval_goal *goal, const char *saved_path,
                                                        boxeval_error *error);
/* The same after choosing the best IoU of the option "nms", such as "0.4:0.8:0.05", by the first IoU type. It
 * evaluates `data`, which has to outlive the result, as boxeval_evaluate does. */
BOXEVAL_API boxeval_thresholds *boxeval_find_nms_thresholds(const boxeval_data *data,
                                                            const boxeval_options *options,
                                                            const boxeval_goal *goal, boxeval_error *error);
/* Before loading: sets "merge" and "nms" as the thresholds in `saved_path` were chosen, unless they are set.
 */
BOXEVAL_API bool boxeval_inherit_thresholds_options(boxeval_options *options, const char *saved_path,
                                                    boxeval_error *error);
/* The evaluation that the thresholds are of. Do not free it. */
BOXEVAL_API const boxeval_evaluation *boxeval_thresholds_get_evaluation(const boxeval_thresholds *thresholds);
BOXEVAL_API void boxeval_thresholds_free(boxeval_thresholds *thresholds);

/* An overall metric by its name in JSON: "confidence", "nms", "fppi", "olrp"... NaN if it is undefined or
 * there is no such name. */
BOXEVAL_API double boxeval_thresholds_metric(const boxeval_thresholds *thresholds, const char *name);
/* The same for a class at its own confidence. `index` is below boxeval_class_count. */
BOXEVAL_API double boxeval_thresholds_class_metric(const boxeval_thresholds *thresholds, size_t index,
                                                   const char *name);

/* The notes that the evaluation does not already have. The thresholds own them. */
BOXEVAL_API const boxeval_note *boxeval_thresholds_notes(const boxeval_thresholds *thresholds, size_t *count);

/* As text, JSON, CSV or Markdown, for boxeval_text_free. */
BOXEVAL_API char *boxeval_thresholds_render(const boxeval_thresholds *thresholds, boxeval_format format,
                                            boxeval_error *error);

/* Writes the miss rate, FROC and image-level ROC curves, any NMS sweep, and their points as CSV, into
 * `directory`. */
BOXEVAL_API bool boxeval_thresholds_plot(const boxeval_thresholds *thresholds, const char *directory,
                                         const boxeval_plot_options *options, boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_thresholds_get_table_name(const boxeval_thresholds *thresholds, size_t index);
BOXEVAL_API boxeval_table *boxeval_thresholds_get_table(const boxeval_thresholds *thresholds,
                                                        const char *name, boxeval_error *error);

#endif
