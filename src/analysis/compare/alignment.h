/* Aligns the images and classes of several evaluations of one ground truth. */
#ifndef BE_ANALYSIS_COMPARE_ALIGNMENT_H
#define BE_ANALYSIS_COMPARE_ALIGNMENT_H

#include "analysis/compare/bootstrap.h"

/* Rejects an evaluation that cannot be resampled. */
[[nodiscard]] bool be_check_resampling_limits(const be_evaluation *evaluation, boxeval_error *error);

/* Sets the image count and each model's index maps. Rejects evaluations that cannot be paired. */
[[nodiscard]] bool be_align_models(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                                   boxeval_error *error);

#endif
