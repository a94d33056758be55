/* Greedy non-maximum suppression, per image and class, as in torchvision: by descending score, a prediction
 * is removed if its overlap with a kept one is above the threshold. */
#ifndef BE_GEOMETRY_NMS_H
#define BE_GEOMETRY_NMS_H

#include "geometry/iou_type.h"

/* `eval_set` is a shallow copy with an arena of its own, into which its remaining predictions are copied. If
 * it is a view, it has no overlap tables yet, and its IoU type measures the overlaps. */
[[nodiscard]] bool be_apply_nms(be_eval_set *eval_set, double iou, const be_runtime *runtime,
                                boxeval_error *error);

#endif
