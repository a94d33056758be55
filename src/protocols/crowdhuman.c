/* CrowdHuman (Shao et al., 2018), as CrowdDet's evaluation computes it. */
#include "protocols/protocols.h"

static const be_metric_spec metrics[] = {BE_COCO_AP_METRICS, {.id = BE_METRIC_MR2}, BE_COCO_AR_METRICS};

static bool configure_crowdhuman(be_eval_params *params, const char *release, boxeval_error *error) {
    (void)release, (void)error;
    params->preprocess.clips_boxes = true;
    params->preprocess.orders_images_by_position = true;
    params->match.overlap_rule = BE_OVERLAP_EPSILON;
    params->match.ties_to_earlier = true;
    params->match.strict_thresholds = true;
    params->match.crowd_flags = BE_CROWD | BE_IGNORE;
    params->match.threshold_count = 1;
    params->ap_method = BE_AP_RAW_TRAPEZOID;
    params->has_miss_rate = true;
    BE_SET_METRICS(params, metrics);
    return true;
}

const be_protocol be_crowdhuman = {"crowdhuman", configure_crowdhuman, false, BE_ALL_SHAPES};
