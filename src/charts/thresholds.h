/* The plots of `thresholds`: miss rate and recall over false positives per image, and the image-level ROC. */
#ifndef BE_CHARTS_THRESHOLDS_H
#define BE_CHARTS_THRESHOLDS_H

#include "analysis/thresholds/thresholds.h"

[[nodiscard]] bool be_plot_thresholds(const be_thresholds *thresholds, bool is_primary_type,
                                      const char *directory, const boxeval_plot_options *options,
                                      boxeval_error *error);

#endif
