/* The plots of a comparison. */
#ifndef BE_CHARTS_COMPARISON_H
#define BE_CHARTS_COMPARISON_H

#include "analysis/compare/comparison.h"
#include "draw/plots.h"

/* The overlaid precision-recall and F1 curves, then each later model's changes by class. `arena` owns the
 * plots. Returns NULL on error. */
be_plot *be_build_comparison_plots(const be_comparison *comparison, be_arena *arena, size_t *count,
                                   boxeval_error *error);

#endif
