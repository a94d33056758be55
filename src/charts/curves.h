/* The four curve plots of an evaluation. */
#ifndef BE_CHARTS_CURVES_H
#define BE_CHARTS_CURVES_H

#include "draw/plots.h"
#include "metrics/curves.h"

/* Samples the rows that be_plot_curves reads. `arena` owns them. */
[[nodiscard]] bool be_sample_plotted_curves(be_curves *curves, const be_evaluation *evaluation,
                                            be_arena *arena, boxeval_error *error);

/* Writes BoxP_curve, BoxR_curve, BoxF1_curve and BoxPR_curve, or those of another IoU type, into `directory`,
 * which is created if missing: each as an image and as CSV. `options` may be NULL. */
[[nodiscard]] bool be_plot_curves(const be_curves *sampled, const be_evaluation *evaluation,
                                  const char *directory, const boxeval_plot_options *options,
                                  const be_runtime *runtime, boxeval_error *error);

#endif
