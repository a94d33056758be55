/* The paired bootstrap within each slice: it samples only that slice's images, or groups. */
#ifndef BE_ANALYSIS_COMPARE_SLICE_BOOTSTRAP_H
#define BE_ANALYSIS_COMPARE_SLICE_BOOTSTRAP_H

#include "analysis/compare/bootstrap.h"
#include "analysis/slices.h"

/* Sets `slices` of each model, after be_run_bootstrap on `evaluations`. `slices` is parallel to those, and
 * NULL for a model without any. The estimates are undefined where a model lacks a slice with the same images.
 */
[[nodiscard]] bool be_resample_slices(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                                      const be_slices *const *slices, const be_runtime *runtime,
                                      boxeval_error *error);

#endif
