/* Joining predictions that come without a ground truth. */
#ifndef BE_ANALYSIS_CONVERT_LONE_PREDICTIONS_H
#define BE_ANALYSIS_CONVERT_LONE_PREDICTIONS_H

#include "model/options.h"

/* Fills an empty ground truth with the images and classes of `predictions`, from which it borrows. */
[[nodiscard]] bool be_derive_ground_truth(be_dataset *ground_truth, const be_dataset *predictions,
                                          boxeval_error *error);

/* Rejects normalized text rows that leave their images, since no overlap can show their score column. */
[[nodiscard]] bool be_check_row_reading(const be_eval_set *eval_set, const be_options *options,
                                        boxeval_error *error);

#endif
