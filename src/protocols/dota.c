/* DOTA (Xia et al., CVPR 2018), as its devkit computes it: Task 1 for rotated boxes, Task 2 for others. */
#include <string.h>

#include "base/error.h"
#include "protocols/protocols.h"

#define DOTA_1_0 "dota@1.0"
#define DOTA_1_5 "dota@1.5"

static bool configure_dota(be_eval_params *params, const char *release, boxeval_error *error) {
    const bool counts_difficult = strcmp(params->name, DOTA_1_5) == 0;
    if (release && !counts_difficult && strcmp(params->name, DOTA_1_0) != 0)
        return be_fail_usage(
            error, "dota has no variant \"%.40s\"; use dota, or " DOTA_1_5 " to count difficult objects",
            release);
    const bool ok = be_voc07.configure(params, NULL, error);
    params->rule_set = counts_difficult ? DOTA_1_5 : DOTA_1_0;
    params->match.strict_thresholds = true;
    if (counts_difficult)
        params->match.ignore_flags &= (uint8_t)~BE_DIFFICULT;
    params->sums_sequentially = true;
    params->scores_empty_classes = true;
    return ok;
}

const be_protocol be_dota = {"dota", configure_dota, true, 1U << BE_SHAPE_KEYPOINTS};
