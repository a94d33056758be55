/* Predicts which kinds of shape the predictions have, before the ground truth is read. */
#ifndef BE_FORMATS_SHAPE_PROBE_H
#define BE_FORMATS_SHAPE_PROBE_H

#include <boxeval/shapes.h>

/* Sets bit BE_SHAPE_MASK or BE_SHAPE_KEYPOINTS of `*kinds` if the start of `predictions` has that kind. A
 * kind may be missed: a pipe, for example, is not read. Fails only if memory runs out. */
[[nodiscard]] bool be_probe_shape_kinds(const boxeval_shape_input *predictions, unsigned *kinds,
                                        boxeval_error *error);

#endif
