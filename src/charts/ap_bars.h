/* Ranked bar charts of AP, with the overall mAP as a reference line. `arena` owns the plot data. */
#ifndef BE_CHARTS_AP_BARS_H
#define BE_CHARTS_AP_BARS_H

#include "analysis/compare/slice_bootstrap.h"
#include "draw/plots.h"

/* One bar for each class that has objects. */
[[nodiscard]] bool be_build_class_ap_plot(be_plot *plot, const be_evaluation *evaluation, be_arena *arena,
                                          boxeval_error *error);
/* `estimates` is parallel to the slices, or NULL. */
[[nodiscard]] bool be_build_slice_ap_plot(be_plot *plot, const be_slices *slices,
                                          const be_class_estimates *estimates,
                                          const be_evaluation *evaluation, be_arena *arena,
                                          boxeval_error *error);

#endif
