/* Applying the keypoint keys of a data.yaml. */
#ifndef BE_FORMATS_YOLO_SKELETON_H
#define BE_FORMATS_YOLO_SKELETON_H

#include "detect/row_format.h"
#include "model/options.h"
#include "model/yolo_config.h"

/* Copies the config's skeleton to the dataset, and declares its keypoints in `format`. */
[[nodiscard]] bool be_declare_skeleton(be_dataset *dataset, be_row_format *format,
                                       const be_yolo_config *config, const be_options *options,
                                       boxeval_error *error);

#endif
