/* Evaluating data, and reading and writing the results. An evaluation owns every pointer that it returns,
 * except rendered text, curves and tables. */
#ifndef BOXEVAL_EVALUATION_H
#define BOXEVAL_EVALUATION_H

#include <boxeval/data.h>
#include <boxeval/table.h>

typedef struct boxeval_evaluation boxeval_evaluation;

/* The data has to outlive the evaluation. */
BOXEVAL_API boxeval_evaluation *boxeval_evaluate(const boxeval_data *data, const boxeval_options *options,
                                                 boxeval_error *error);
/* boxeval_load and boxeval_evaluate in less time, and half the memory: the predictions' boxes are freed once
 * matched. The evaluation has its metrics, classes, notes, curves and reports, except HTML and the full JSON.
 * Plots, intervals and the other analyses fail with BOXEVAL_ERROR_USAGE. */
BOXEVAL_API boxeval_evaluation *
boxeval_load_and_evaluate(const char *ground_truth, const char *const *predictions, size_t prediction_count,
                          const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_evaluation_free(boxeval_evaluation *evaluation);

/* An evaluation has one or more IoU types, and every other function reads the first, unless it says
 * otherwise. The name at `index`, or NULL if out of range; and one type as an evaluation of its own, which
 * `evaluation` owns, or NULL if it lacks that type. */
BOXEVAL_API const char *boxeval_get_iou_type_name(const boxeval_evaluation *evaluation, size_t index);
BOXEVAL_API const boxeval_evaluation *boxeval_find_iou_type(const boxeval_evaluation *evaluation,
                                                            const char *name);

/* An overall metric by its name in the report: "mAP", "mAP50", "AR_small", "segm.mAP"... NaN if it is
 * undefined or there is no such name. */
BOXEVAL_API double boxeval_metric(const boxeval_evaluation *evaluation, const char *name);
/* The name at `index`, or NULL if `index` is out of range. */
BOXEVAL_API const char *boxeval_metric_name(const boxeval_evaluation *evaluation, size_t index);

typedef struct boxeval_class {
    const char *id; /* NULL where classes have only names */
    const char *name;
    size_t images, objects, predictions;
    double map, map50, map75;
    double precision, recall, f1; /* at the operating point, as are the counts */
    size_t tp, fp, fn;
} boxeval_class;

BOXEVAL_API size_t boxeval_class_count(const boxeval_evaluation *evaluation);
/* `index` is below the class count. */
BOXEVAL_API boxeval_class boxeval_class_at(const boxeval_evaluation *evaluation, size_t index);

/* The notes of loading and evaluating. */
BOXEVAL_API const boxeval_note *boxeval_notes(const boxeval_evaluation *evaluation, size_t *count);

/* The report of all IoU types, for boxeval_text_free. */
BOXEVAL_API char *boxeval_render(const boxeval_evaluation *evaluation, boxeval_format format,
                                 boxeval_error *error);

/* Writes the plots, and their points as CSV, into `directory`, which is created if missing. */
BOXEVAL_API bool boxeval_plot(const boxeval_evaluation *evaluation, const char *directory,
                              const boxeval_plot_options *options, boxeval_error *error);

/* Validates `options` as plotting does, so it can run before slow work. */
BOXEVAL_API bool boxeval_check_plot_options(const boxeval_plot_options *options, boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_evaluation_get_table_name(const boxeval_evaluation *evaluation, size_t index);
BOXEVAL_API boxeval_table *boxeval_evaluation_get_table(const boxeval_evaluation *evaluation,
                                                        const char *name, boxeval_error *error);

#endif
