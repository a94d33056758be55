/* A bar chart of the delta mAP of each TIDE error type. */
#ifndef BE_CHARTS_DELTA_AP_H
#define BE_CHARTS_DELTA_AP_H

#include "analysis/errors/tide.h"
#include "draw/plots.h"

/* `arena` owns the plot data. */
[[nodiscard]] bool be_build_delta_ap_plot(be_plot *plot, const be_tide *tide, const char *similarity,
                                          be_arena *arena, boxeval_error *error);

#endif
