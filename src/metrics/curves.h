/* Computes an evaluation's curves, for plots and for the API. */
#ifndef BE_METRICS_CURVES_H
#define BE_METRICS_CURVES_H

#include "metrics/evaluation.h"
#include "metrics/operating_point.h"
#include <boxeval/curves.h>

/* The rows are those of boxeval_curves, but its four arrays store only the sampled rows, then the mean. */
typedef struct be_curves {
    boxeval_curves arrays;
    const be_evaluation *evaluation;
    be_confidence_grid grid;
    uint32_t *row_classes;
    size_t *row_offsets; /* in the four arrays; set for the sampled rows and the mean */
} be_curves;

/* Sets everything except the four arrays and `row_offsets`. `arena` owns the memory. */
[[nodiscard]] bool be_init_curves(be_curves *curves, const be_evaluation *evaluation, be_arena *arena,
                                  boxeval_error *error);

/* Samples the mean, and `row_count` distinct `rows`; if `rows` is NULL, the first `row_count`. Without
 * `has_rates`, it sets only precision_at_recall. */
[[nodiscard]] bool be_sample_curves(be_curves *curves, const uint32_t *rows, size_t row_count, bool has_rates,
                                    be_arena *arena, boxeval_error *error);

/* Writes one class's row of precision_at_recall as runs. False if allocation fails. */
[[nodiscard]] bool be_compute_pr_runs(be_value_run runs[BE_GRID_POINT_COUNT], const be_curves *curves,
                                      size_t row);

/* The mean precision envelope of the classes that have objects in one area range. */
typedef struct be_mean_pr_curve {
    double recall[BE_GRID_POINT_COUNT], precision[BE_GRID_POINT_COUNT];
    size_t count, class_count;
    double ap;
} be_mean_pr_curve;

/* False if memory runs out. */
[[nodiscard]] bool be_compute_mean_pr_curve(be_mean_pr_curve *curve, const be_evaluation *evaluation,
                                            size_t threshold, size_t range);

#endif
