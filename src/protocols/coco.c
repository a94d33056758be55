/* COCO (Lin et al., ECCV 2014), as pycocotools 2.0.11 computes it. */
#include <math.h>

#include "protocols/protocols.h"

size_t be_get_coco_thresholds(double thresholds[BE_MAX_THRESHOLDS]) {
    /* The ninth evaluates to 0.8999999999999999. */
    for (size_t i = 0; i < 9; i++)
        thresholds[i] = (double)i * ((0.95 - 0.5) / 9) + 0.5;
    thresholds[9] = 0.95;
    return 10;
}

size_t be_make_area_ranges(be_area_range ranges[BE_MAX_AREA_RANGES], double small_end, double medium_end) {
    size_t count = 0;
    ranges[count++] = BE_ALL_AREAS;
    ranges[count++] = (be_area_range){0, small_end, "small"};
    ranges[count++] = (be_area_range){small_end, medium_end, "medium"};
    ranges[count++] = (be_area_range){medium_end, INFINITY, "large"};
    return count;
}

void be_set_coco_metrics(be_eval_params *params) {
    static const be_metric_spec metrics[] = {BE_COCO_AP_METRICS, BE_COCO_AR_METRICS};
    static const be_metric_spec keypoint_metrics[] = {
        {"mAP", BE_METRIC_AP, .iou = 0},
        {"mAP50", BE_METRIC_AP, .iou = 0.5},
        {"mAP75", BE_METRIC_AP, .iou = 0.75},
        {"mAP_medium", BE_METRIC_AP, .area_range = "medium"},
        {"mAP_large", BE_METRIC_AP, .area_range = "large"},
        {"AR", BE_METRIC_AR, .iou = 0},
        {"AR50", BE_METRIC_AR, .iou = 0.5},
        {"AR75", BE_METRIC_AR, .iou = 0.75},
        {"AR_medium", BE_METRIC_AR, .area_range = "medium"},
        {"AR_large", BE_METRIC_AR, .area_range = "large"},
    };
    if (params->iou_type->shape_kind == BE_SHAPE_KEYPOINTS)
        BE_SET_METRICS(params, keypoint_metrics);
    else
        BE_SET_METRICS(params, metrics);
}

static bool configure_coco(be_eval_params *params, const char *release, boxeval_error *error) {
    (void)release, (void)error;
    params->match.crowd_flags = BE_CROWD;
    params->match.max_dets = 100;
    params->match.area_range_count = be_make_area_ranges(params->match.area_ranges, 32 * 32, 96 * 96);
    params->ap_method = BE_AP_COCO;
    if (params->iou_type->shape_kind == BE_SHAPE_KEYPOINTS) {
        params->match.max_dets = 20;
        be_area_range *small = &params->match.area_ranges[1]; /* such objects count only in "all" */
        memmove(small, small + 1, (--params->match.area_range_count - 1) * sizeof *small);
        return true;
    }
    params->extra_max_dets[0] = 1;
    params->extra_max_dets[1] = 10;
    params->extra_max_dets_count = 2;
    return true;
}

const be_protocol be_coco = {"coco", configure_coco, false, 0};
