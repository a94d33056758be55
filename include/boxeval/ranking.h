/* Many runs on one ground truth, best first (docs/rank.md). Each run is reduced to its metrics when it is
 * added, so memory does not grow with the predictions.
 *
 *     boxeval_ranking *ranking = boxeval_ranking_new(&ground_truth, "mAP50", options, &error);
 *     bool ok = ranking != NULL;
 *     for (size_t i = 0; ok && i < count; i++)
 *         ok = boxeval_ranking_add_run(ranking, labels[i], &runs[i], &error);
 *     ok = ok && boxeval_ranking_finish(ranking, &error);
 */
#ifndef BOXEVAL_RANKING_H
#define BOXEVAL_RANKING_H

#include <boxeval/evaluation.h>
#include <boxeval/shapes.h>

typedef struct boxeval_ranking boxeval_ranking;

/* `ground_truth` has to stay valid until boxeval_ranking_finish; it may be NULL if only saved reports and
 * evaluations are added. `metric` is any that a gate accepts, such as "segm.mAP" or "fppi"; NULL means mAP.
 * The option "resamples" may be 0, which skips the bootstrap. */
BOXEVAL_API boxeval_ranking *boxeval_ranking_new(const boxeval_shape_input *ground_truth, const char *metric,
                                                 const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_ranking_free(boxeval_ranking *ranking);

/* Saves the time of computing precision-recall curves, which the plots and the HTML page then lack. */
BOXEVAL_API void boxeval_ranking_skip_curves(boxeval_ranking *ranking);
/* Makes the rendered text include each class's value of the metric. */
BOXEVAL_API void boxeval_ranking_show_classes(boxeval_ranking *ranking);

/* Each adds one run, and keeps no pointer to its arguments. `run` is predictions, or the path of a saved
 * report. A repeated label is numbered. After a failure the ranking can only be freed. */
BOXEVAL_API bool boxeval_ranking_add_run(boxeval_ranking *ranking, const char *label,
                                         const boxeval_shape_input *run, boxeval_error *error);
BOXEVAL_API bool boxeval_ranking_add_evaluation(boxeval_ranking *ranking, const char *label,
                                                const boxeval_evaluation *evaluation, boxeval_error *error);

/* Orders the runs and frees the ground truth. The functions below need a finished ranking. */
BOXEVAL_API bool boxeval_ranking_finish(boxeval_ranking *ranking, boxeval_error *error);

/* The label of the run at `index`, where 0 is the best; NULL if `index` is out of range. */
BOXEVAL_API const char *boxeval_ranking_get_label(const boxeval_ranking *ranking, size_t index);

/* The runs' notes, each with its run's label unless all have it. The ranking owns them. */
BOXEVAL_API const boxeval_note *boxeval_ranking_notes(const boxeval_ranking *ranking, size_t *count);

/* As text, JSON, CSV, Markdown, LaTeX or HTML, for boxeval_text_free. */
BOXEVAL_API char *boxeval_ranking_render(const boxeval_ranking *ranking, boxeval_format format,
                                         boxeval_error *error);

/* Writes the plots, and their points as CSV, into `directory`, which is created if missing. */
BOXEVAL_API bool boxeval_ranking_plot(const boxeval_ranking *ranking, const char *directory,
                                      const boxeval_plot_options *options, boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_ranking_get_table_name(const boxeval_ranking *ranking, size_t index);
BOXEVAL_API boxeval_table *boxeval_ranking_get_table(const boxeval_ranking *ranking, const char *name,
                                                     boxeval_error *error);

/* Sets whether `path` is an uncompressed file of boxeval's own JSON output. A pipe is never read. */
BOXEVAL_API bool boxeval_probe_report(const char *path, bool *is_report, boxeval_error *error);

/* Fills `labels` with `paths`, less the directories, file name, extension and last words that all share; with
 * `strips_first_words`, "model_a" and "model_b" also become "a" and "b". Free each with boxeval_text_free.
 * After a failure all are NULL. */
BOXEVAL_API bool boxeval_derive_labels(char **labels, const char *const *paths, size_t count,
                                       bool strips_first_words, boxeval_error *error);

#endif
