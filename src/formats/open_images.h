/* Open Images' class hierarchy and image-level labels, which supplement a ground truth. */
#ifndef BE_FORMATS_OPEN_IMAGES_H
#define BE_FORMATS_OPEN_IMAGES_H

#include "model/options.h"

/* Applies options->hierarchy and options->image_labels, if they are set. The first copies each object to its
 * class's ancestors. The second fills the images' `negative_classes`, and may add images without objects. */
[[nodiscard]] bool be_apply_open_images_files(be_dataset *ground_truth, const be_options *options,
                                              boxeval_error *error);

#endif
