/* The skeleton that an evaluation uses: the dataset's, completed with --sigmas and the defaults. */
#ifndef BE_GEOMETRY_SKELETON_H
#define BE_GEOMETRY_SKELETON_H

#include "model/options.h"

/* Whether `text`, the value of --sigmas, is a name or a valid list, or names a file. Reads no file. */
[[nodiscard]] bool be_check_sigmas_option(const char *text, boxeval_error *error);

/* Completes `declared` for objects with `keypoint_count` points. `skeleton->sigmas` is always set; its other
 * arrays may be NULL. Uses the arena of `eval_set`, and adds notes on the sigmas to it. */
[[nodiscard]] bool be_resolve_skeleton(be_skeleton *skeleton, const be_skeleton *declared,
                                       uint32_t keypoint_count, const be_options *options,
                                       be_eval_set *eval_set, boxeval_error *error);

#endif
