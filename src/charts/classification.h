/* The plots of `classify`: the confusion matrix and, given scores, the ROC and precision-recall curves. */
#ifndef BE_CHARTS_CLASSIFICATION_H
#define BE_CHARTS_CLASSIFICATION_H

#include "analysis/classify/classification.h"
#include "base/runtime.h"

[[nodiscard]] bool be_plot_classification(const be_classification *result, const char *directory,
                                          const boxeval_plot_options *options, const be_runtime *runtime,
                                          boxeval_error *error);

#endif
