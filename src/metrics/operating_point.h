/* Precision, recall and F1 as functions of the confidence, and the selection of the operating point. */
#ifndef BE_METRICS_OPERATING_POINT_H
#define BE_METRICS_OPERATING_POINT_H

#include "base/string_buffer.h"
#include "metrics/evaluation.h"

#define BE_GRID_POINT_COUNT 1001

/* Ascending confidences: 0 to 1 in steps of 0.001, extended to integer bounds if scores are outside that
 * range. */
typedef struct be_confidence_grid {
    double values[BE_GRID_POINT_COUNT];
    size_t count;
    double points_per_unit;
} be_confidence_grid;

void be_make_confidence_grid(const be_evaluation *evaluation, be_confidence_grid *grid);
size_t be_get_grid_point_count(const be_eval_params *params);
/* One point of such a grid over any span. */
double be_get_grid_point(const be_eval_params *params, be_interval span, size_t index);

/* Advances `sweep` to `confidence`, and returns the rates there for a class with `object_count` objects. */
be_rates be_advance_and_compute_rates(be_sweep *sweep, double confidence, uint32_t object_count,
                                      const be_eval_params *params);

/* Writes those rates at each point of `grid`. `sweep` is at its start. */
void be_sample_rates(be_sweep sweep, const be_confidence_grid *grid, uint32_t object_count,
                     const be_eval_params *params, double *restrict precision, double *restrict recall,
                     double *restrict f1);

/* The operating confidence for display: three decimals, or all digits if --conf or the exact search set them.
 */
be_decimal be_format_confidence(const be_evaluation *evaluation);

/* Sets the confidence, the class means and each class's rates and counts. False if allocation fails. */
bool be_set_operating_point(be_evaluation *evaluation);

#endif
