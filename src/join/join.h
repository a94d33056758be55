/* Joining predictions to the ground truth's images, classes and units. */
#ifndef BE_JOIN_JOIN_H
#define BE_JOIN_JOIN_H

#include "join/ground_truth.h"
#include "model/eval_set.h"

/* Fills an empty evaluation set, which takes the predictions' rows and borrows from every other argument. The
 * caller frees it even after an error. `options` are those that `gt` was prepared with.
 *
 * `first` is NULL, or another model's result for the same `gt`. Its filters and objects are then shared,
 * unless these predictions change them, and its class mapping is the default for predictions in the same
 * format. */
[[nodiscard]] bool be_join_predictions(be_eval_set *eval_set, const be_ground_truth *gt,
                                       be_dataset *predictions, const be_eval_set *first,
                                       const be_options *options, boxeval_error *error);

#endif
