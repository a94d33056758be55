/* The chart of each keypoint's error classes. */
#ifndef BE_CHARTS_KEYPOINTS_H
#define BE_CHARTS_KEYPOINTS_H

#include "analysis/errors/keypoint_errors.h"
#include "draw/plots.h"

[[nodiscard]] bool be_build_keypoint_error_plot(be_plot *plot, const be_keypoint_errors *errors,
                                                be_arena *arena, boxeval_error *error);

#endif
