/* An evaluation set that is evaluated only once passes the memory of each column that is no longer read to
 * the next step. Its arena owns its objects. */
#ifndef BE_MODEL_DISPOSAL_H
#define BE_MODEL_DISPOSAL_H

#include "model/eval_set.h"

/* For any evaluation set, before code that reads its `box` columns. */
[[nodiscard]] bool be_unpack_objects(be_eval_set *eval_set, boxeval_error *error);
[[nodiscard]] bool be_unpack_eval_set(be_eval_set *eval_set, boxeval_error *error);

/* Once `view`, an IoU type's copy of `eval_set`, has its overlaps: frees every column of their predictions
 * but `score` and `class_index`. */
void be_dispose_of_shapes(be_eval_set *eval_set, be_eval_set *view);

/* Both return a block that the caller owns, or NULL if `eval_set` is NULL or no longer has it. */

/* Before matching: frees the columns that the matcher does not read. The block has a uint32_t for each
 * prediction. */
[[nodiscard]] void *be_dispose_of_indices(be_eval_set *eval_set);
/* After matching: frees the boxes. The block is that of the predictions' boxes. */
[[nodiscard]] void *be_dispose_of_boxes(be_eval_set *eval_set);

#endif
