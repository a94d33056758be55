/* VisDrone-DET (Zhu et al., TPAMI 2021), as its MATLAB toolkit computes it. */
#include "protocols/protocols.h"

static bool configure_visdrone(be_eval_params *params, const char *release, boxeval_error *error) {
    const bool ok = be_coco.configure(params, release, error);
    params->preprocess.excludes_in_regions = true;
    params->preprocess.ranks_in_file_order = true;
    params->match.drop_flags = BE_IGNORE_REGION;
    params->match.counted_flags = BE_CROWD;
    params->match.max_dets = 500;
    params->match.limits_per_image = true;
    params->extra_max_dets[params->extra_max_dets_count++] = 100;
    params->ap_method = BE_AP_ALL_POINTS;
    params->weights_classes_by_images = true;
    return ok;
}

const be_protocol be_visdrone = {"visdrone", configure_visdrone, false, BE_ALL_SHAPES};
