/* The metric list and area ranges of COCO's keypoint task, applied to boxes. Unlike the list for boxes, it
 * has no small objects, and has AR at single IoU thresholds. */
#ifndef BE_TESTS_SUPPORT_KEYPOINT_METRICS_H
#define BE_TESTS_SUPPORT_KEYPOINT_METRICS_H

#include "protocols/protocols.h"

static inline void set_keypoint_metrics(be_eval_params *params) {
    be_eval_params keypoint_params = {.iou_type = &be_keypoints_iou_type};
    be_set_coco_metrics(&keypoint_params);
    params->metrics = keypoint_params.metrics;
    params->metric_count = keypoint_params.metric_count;
    /* Not in the order of the metrics, which refer to the ranges by name. */
    params->match.area_ranges[1] = (be_area_range){96 * 96, INFINITY, "large"};
    params->match.area_ranges[2] = (be_area_range){32 * 32, 96 * 96, "medium"};
    params->match.area_range_count = 3;
    params->match.max_dets = 20;
    params->extra_max_dets_count = 0;
}

#endif
