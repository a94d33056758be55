/* Validates the keypoints of an evaluation set, and derives the areas and flags that OKS uses. */
#ifndef BE_GEOMETRY_POSE_VIEW_H
#define BE_GEOMETRY_POSE_VIEW_H

#include "geometry/iou_type.h"

/* The `prepare` of the keypoints IoU type. */
[[nodiscard]] bool be_prepare_pose_view(be_iou_view *view, const be_options *options, boxeval_error *error);

#endif
