/* The Open Images challenge (Kuznetsova et al., IJCV 2020), as the TensorFlow Object Detection API computes
 * it. The ground truth is expanded by the class hierarchy when it is read. */
#include "protocols/protocols.h"

static bool configure_open_images(be_eval_params *params, const char *release, boxeval_error *error) {
    (void)release, (void)error;
    params->match.best_only = true;
    params->match.ties_to_earlier = true;
    params->match.crowd_flags = BE_CROWD | BE_IGNORE_REGION;
    params->match.counted_flags = BE_CROWD;
    params->match.matches_crowds = true;
    params->match.federated = true;
    params->match.max_dets = 10000;
    params->match.threshold_count = 1;
    params->ap_method = BE_AP_ALL_POINTS;
    return true;
}

const be_protocol be_open_images = {"open-images", configure_open_images, false, 1U << BE_SHAPE_KEYPOINTS};
