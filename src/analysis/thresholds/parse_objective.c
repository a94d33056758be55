/* Parses the options that specify an objective. */
#include <string.h>

#include "analysis/thresholds/objective.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/localized_number.h"
#include "base/number.h"

/* "0.95" or "95%". */
static bool parse_in_range(const char *text, double low, double high, double *value) {
    return be_parse_localized_number(text, '.', value) && *value >= low && *value <= high;
}

static bool parse_target(be_objective *objective, const char *text, bool is_detector, boxeval_error *error) {
    const size_t length = strcspn(text, "=");
    objective->kind = be_find_objective_kind(text, length);
    if (!is_detector && objective->kind == BE_OBJECTIVE_IMAGE_FPR)
        objective->kind = BE_OBJECTIVE_FPR;
    if (is_detector && objective->kind == BE_OBJECTIVE_FPR)
        return be_fail_usage(
            error, "boxes have no true negatives, and so no false positive rate; use image-fpr or fppi");
    if (!text[length] || objective->kind == BE_OBJECTIVE_COUNT || !be_has_target(objective) ||
        (!is_detector && objective->kind == BE_OBJECTIVE_FPPI))
        return be_fail_usage(error, "expected one target, such as precision=0.95, recall=0.9%s",
                             is_detector ? ", fppi=0.1 or image-fpr=0.02" : " or fpr=0.02");
    if (objective->kind == BE_OBJECTIVE_FPPI)
        return parse_in_range(text + length + 1, 0, INFINITY, &objective->bound) ||
               be_fail_usage(error, "expected one number of 0 or more, as in fppi=0.1");
    return parse_in_range(text + length + 1, 0, 1, &objective->bound) ||
           be_fail_usage(error, "expected one number from 0 to 1, or a percentage such as 95%%");
}

static bool parse_costs(be_cost_params *cost_params, const char *text) {
    for (const char *item = text; item; item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL) {
        item += strspn(item, " ");
        double *cost = be_ncasecmp(item, "fp=", 3) == 0   ? &cost_params->fp_cost
                       : be_ncasecmp(item, "fn=", 3) == 0 ? &cost_params->fn_cost
                                                          : NULL;
        if (!cost || !isnan(*cost) || !be_parse_double(item + 3, strcspn(item + 3, ","), cost) || *cost < 0 ||
            *cost > BE_MAX_WEIGHT)
            return false;
    }
    return cost_params->fp_cost + cost_params->fn_cost > 0;
}

static bool parse_objective_kind(be_objective *objective, const boxeval_goal *text, bool is_detector,
                                 boxeval_error *error) {
    if (!!text->target + !!text->cost + !!text->beta > 1)
        return be_fail_usage(error,
                             "--target, --cost and --beta are mutually exclusive; specify one of them");
    if (text->target)
        return parse_target(objective, text->target, is_detector, error) ||
               be_fail_at(error, "--target %.80s", text->target);
    objective->kind = text->cost ? BE_OBJECTIVE_COST : text->beta ? BE_OBJECTIVE_F_BETA : BE_OBJECTIVE_F1;
    if (text->cost && !parse_costs(&objective->cost_params, text->cost))
        return be_fail_usage(
            error, "--cost %.80s: expected both costs, from 0 to %g and not both 0, as in fp=1,fn=20",
            text->cost, BE_MAX_WEIGHT);
    if (text->beta &&
        !parse_in_range(text->beta, 1 / BE_MAX_WEIGHT, BE_MAX_WEIGHT, &objective->cost_params.beta))
        return be_fail_usage(
            error, "--beta %.80s: expected a number from %g to %g; 2 favors recall, and 0.5 precision",
            text->beta, 1 / BE_MAX_WEIGHT, BE_MAX_WEIGHT);
    return true;
}

bool be_parse_objective(be_objective *objective, const boxeval_goal *text, bool is_detector,
                        boxeval_error *error) {
    *objective = (be_objective){BE_OBJECTIVE_F1, NAN, BE_NO_COST_PARAMS};
    if (!text)
        return true;
    if (text->prevalence && !parse_in_range(text->prevalence, 0, 1, &objective->cost_params.prevalence))
        return be_fail_usage(
            error, "--prevalence %.80s: expected the fraction of positives, from 0 to 1, as in 0.01 or 1%%",
            text->prevalence);
    double *negatives = &objective->cost_params.negatives;
    if (text->negatives &&
        !(parse_in_range(text->negatives, 0, BE_MAX_WEIGHT, negatives) && *negatives == floor(*negatives)))
        return be_fail_usage(error, "--negatives %.80s: expected an integer from 0 to %g", text->negatives,
                             BE_MAX_WEIGHT);
    return parse_objective_kind(objective, text, is_detector, error);
}
