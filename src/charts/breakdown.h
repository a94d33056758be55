/* The plots of --plot-by: class-mean PR curves for each IoU threshold or area range. */
#ifndef BE_CHARTS_BREAKDOWN_H
#define BE_CHARTS_BREAKDOWN_H

#include "analysis/compare/comparison.h"
#include "draw/plots.h"

/* Both do nothing unless `options` requests a breakdown. */

/* Writes BoxPR_curve_by_iou and BoxPR_curve_by_size, or those of another IoU type. */
[[nodiscard]] bool be_plot_breakdowns(const be_evaluation *evaluation, const char *directory,
                                      const boxeval_plot_options *options, const be_runtime *runtime,
                                      boxeval_error *error);

/* Writes the models' curves for each threshold or range, as in compare_PR_curve_iou75. */
[[nodiscard]] bool be_plot_comparison_breakdowns(const be_comparison *comparison, bool is_primary_type,
                                                 const char *directory, const boxeval_plot_options *options,
                                                 const be_runtime *runtime, boxeval_error *error);

#endif
