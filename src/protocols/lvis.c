/* LVIS (Gupta et al., CVPR 2019), as lvis-api computes it: COCO's arithmetic on a federated dataset. */
#include "protocols/protocols.h"

static const be_metric_spec metrics[] = {
    BE_COCO_AP_METRICS,
    {"mAP_rare", BE_METRIC_AP, .frequency = 'r'},
    {"mAP_common", BE_METRIC_AP, .frequency = 'c'},
    {"mAP_frequent", BE_METRIC_AP, .frequency = 'f'},
    BE_COCO_AR_METRICS,
};

static bool configure_lvis(be_eval_params *params, const char *release, boxeval_error *error) {
    const bool ok = be_coco.configure(params, release, error);
    params->match.crowd_flags = BE_IGNORE_REGION; /* other crowds are ordinary objects */
    params->match.drop_flags = BE_NO_AREA;
    params->match.federated = true;
    params->match.max_dets = 300;
    params->match.limits_per_image = true;
    params->extra_max_dets_count = 0;
    BE_SET_METRICS(params, metrics);
    return ok;
}

/* Dave et al., "Evaluating Large-Vocabulary Object Detectors: The Devil is in the Details", 2021. */
static bool configure_lvis_fixed(be_eval_params *params, const char *release, boxeval_error *error) {
    const bool ok = configure_lvis(params, release, error);
    params->preprocess.max_class_dets = 10000;
    params->match.max_dets = BE_UNLIMITED_DETS;
    params->pred_area = BE_PRED_AREA_MASK;
    return ok;
}

const be_protocol be_lvis_fixed = {"lvis-fixed", configure_lvis_fixed, false, 1U << BE_SHAPE_KEYPOINTS};
const be_protocol be_lvis = {"lvis", configure_lvis, false, 1U << BE_SHAPE_KEYPOINTS};
