/* The two plots of a confusion matrix. */
#ifndef BE_CHARTS_CONFUSION_H
#define BE_CHARTS_CONFUSION_H

#include "analysis/errors/confusion.h"
#include "draw/plots.h"

#define BE_CONFUSION_PLOT_COUNT 2

/* Fills in the plot of counts and the normalized one. `arena` owns the plot data. */
[[nodiscard]] bool be_build_confusion_plots(be_plot plots[BE_CONFUSION_PLOT_COUNT],
                                            const be_confusion *confusion, const be_evaluation *evaluation,
                                            be_arena *arena, boxeval_error *error);

#endif
