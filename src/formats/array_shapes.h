/* The masks, keypoints and rotated boxes that the caller passes beside arrays. */
#ifndef BE_FORMATS_ARRAY_SHAPES_H
#define BE_FORMATS_ARRAY_SHAPES_H

#include <boxeval/shapes.h>

#include "model/options.h"

static inline bool be_has_array_shapes(const boxeval_shape_input *input) {
    return input->masks || input->keypoints || input->rotated_boxes;
}

/* Adds the shapes to the dataset's rows. If the arrays have no boxes, sets those to the bounds, as xywh. */
[[nodiscard]] bool be_read_array_shapes(be_dataset *dataset, const boxeval_shape_input *input,
                                        const be_options *options, boxeval_error *error);

#endif
