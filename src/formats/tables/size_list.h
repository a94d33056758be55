/* --image-sizes: a table of names, widths and heights, or a COCO dataset's list of images. */
#ifndef BE_FORMATS_TABLES_SIZE_LIST_H
#define BE_FORMATS_TABLES_SIZE_LIST_H

#include "model/options.h"

/* Sets the size of each listed image. If the ground truth's format omits background images, the list's other
 * images are added as backgrounds. */
[[nodiscard]] bool be_apply_size_list(be_dataset *ground_truth, const be_options *options,
                                      boxeval_error *error);

#endif
