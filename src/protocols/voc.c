/* Pascal VOC (Everingham et al., IJCV 2010), as the development kit computes it. */
#include <string.h>

#include "base/error.h"
#include "protocols/protocols.h"

static bool configure_voc2010(be_eval_params *params, const char *release, boxeval_error *error) {
    (void)release, (void)error;
    params->match.overlap_rule = BE_OVERLAP_INCLUSIVE;
    params->match.best_only = true;
    params->match.ties_to_earlier = true;
    /* Converters write difficult objects as crowds. */
    params->match.ignore_flags |= BE_DIFFICULT | BE_CROWD;
    params->match.threshold_count = 1;
    params->ap_method = BE_AP_ALL_POINTS;
    return true;
}

static bool configure_voc2007(be_eval_params *params, const char *release, boxeval_error *error) {
    const bool is_exact = release && strcmp(params->name, BE_VOC07_EXACT) == 0;
    if (release && !is_exact && strcmp(params->name, BE_VOC07_PYTHON) != 0)
        return be_fail_usage(error,
                             "voc07 has no variant \"%.40s\"; use voc07, or " BE_VOC07_EXACT
                             " for recall points at exact tenths",
                             release);
    params->rule_set = is_exact ? BE_VOC07_EXACT : BE_VOC07_PYTHON;
    const bool ok = configure_voc2010(params, release, error);
    params->ap_method = is_exact ? BE_AP_EXACT_TENTHS : BE_AP_TENTHS;
    return ok;
}

const be_protocol be_voc = {"voc", configure_voc2010, false, 1U << BE_SHAPE_KEYPOINTS};
const be_protocol be_voc07 = {"voc07", configure_voc2007, true, 1U << BE_SHAPE_KEYPOINTS};
