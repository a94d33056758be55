/* Confidence intervals for one model, and comparisons of models, by a bootstrap over images or over groups of
 * images. The options "resamples", "seed" and "group-by" control it. Where "group-by" names a field, set it
 * when the data is loaded. */
#ifndef BOXEVAL_COMPARISON_H
#define BOXEVAL_COMPARISON_H

#include <boxeval/evaluation.h>
#include <boxeval/table.h>

/* Adds 95% intervals to the output of boxeval_render, using the evaluation's options. May add notes
 * to it. */
BOXEVAL_API bool boxeval_add_intervals(boxeval_evaluation *evaluation, boxeval_error *error);
/* The table "intervals" of this IoU type, for boxeval_table_free, without changing `evaluation`. `options`
 * may be NULL for those of the evaluation. */
BOXEVAL_API boxeval_table *boxeval_compute_intervals(const boxeval_evaluation *evaluation,
                                                     const boxeval_options *options, boxeval_error *error);

#define BOXEVAL_MOST_MODELS 100

typedef struct boxeval_comparison boxeval_comparison;

/* Compares each later evaluation with the first. They need the same scoring options and one ground truth (see
 * boxeval_load_beside), and have to outlive the comparison. The labels are copied; a repeated one is
 * numbered. Every IoU type that all have is compared. The name of a metric or table may start with one, as
 * "segm.mAP" and "segm.changes" do, and otherwise means the first. */
BOXEVAL_API boxeval_comparison *boxeval_compare(const boxeval_evaluation *const *evaluations,
                                                const char *const *labels, size_t count,
                                                const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_comparison_free(boxeval_comparison *comparison);

/* A model's metric minus the first model's, with its 95% interval and two-sided p-value. */
typedef struct boxeval_change {
    double delta, low, high, p;
    const char *verdict; /* "better", "worse", "within noise", "one-sided drop", "one-sided gain", "too few
                            images" or "too few groups"; NULL when undefined */
} boxeval_change;

/* The change in an overall metric, by its name in the report. `model` counts from 0, so it is 1 or more. All
 * NaN if there is no such model or metric. */
BOXEVAL_API boxeval_change boxeval_comparison_change(const boxeval_comparison *comparison, size_t model,
                                                     const char *metric);

/* Sets the maximum number of objects or images in a rendered list. Default: 10, and 1,000 in JSON. */
BOXEVAL_API void boxeval_comparison_limit_lists(boxeval_comparison *comparison, size_t max_rows);

/* The models' notes, each with its model's label unless all have it. The comparison owns them. */
BOXEVAL_API const boxeval_note *boxeval_comparison_notes(const boxeval_comparison *comparison, size_t *count);

/* The report, for boxeval_text_free. */
BOXEVAL_API char *boxeval_comparison_render(const boxeval_comparison *comparison, boxeval_format format,
                                            boxeval_error *error);

/* Writes the plots, and their points as CSV, into `directory`, which is created if missing. */
BOXEVAL_API bool boxeval_comparison_plot(const boxeval_comparison *comparison, const char *directory,
                                         const boxeval_plot_options *options, boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_comparison_get_table_name(const boxeval_comparison *comparison, size_t index);
BOXEVAL_API boxeval_table *boxeval_comparison_get_table(const boxeval_comparison *comparison,
                                                        const char *name, boxeval_error *error);

#endif
