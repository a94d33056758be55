#ifndef BE_CHARTS_NMS_SWEEP_H
#define BE_CHARTS_NMS_SWEEP_H

#include "analysis/thresholds/nms_sweep.h"

/* The metrics against the NMS IoU. `thresholds` are those of the best step. */
[[nodiscard]] bool be_plot_nms_sweep(const be_nms_sweep *sweep, const be_thresholds *thresholds,
                                     const char *directory, const boxeval_plot_options *options,
                                     boxeval_error *error);

#endif
