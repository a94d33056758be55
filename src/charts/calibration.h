/* The reliability diagram of a detector. */
#ifndef BE_CHARTS_CALIBRATION_H
#define BE_CHARTS_CALIBRATION_H

#include "analysis/errors/calibration.h"
#include "draw/plots.h"

/* `arena` owns the plot data. */
[[nodiscard]] bool be_build_calibration_plot(be_plot *plot, const be_calibration *calibration,
                                             const char *similarity, be_arena *arena, boxeval_error *error);

#endif
