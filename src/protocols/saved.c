#include "protocols/saved.h"

#include <string.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "protocols/protocols.h"

/* Every rule set that release 0.1.0 lacked, with the one that it applied instead. */
static const struct {
    const char *added, *original;
} added_rule_sets[] = {
    {BE_ULTRALYTICS_STEPS, BE_ULTRALYTICS_TRAPEZOIDS},
    {BE_YOLOV5_2026_12, BE_YOLOV5_7},
    {BE_VOC07_PYTHON, BE_VOC07_EXACT},
};

/* An unknown `protocol` is returned unchanged, to be rejected where it is used. */
static const char *resolve_rule_set(const char *protocol, const be_iou_types *types) {
    be_eval_params params;
    boxeval_error unused;
    if (!be_get_protocol_params(&params, protocol, &be_bbox_iou_type, &unused))
        return protocol;
    be_refine_rule_set(&params, types);
    return params.rule_set;
}

const char *be_get_saved_rule_set(const char *protocol, const char *rule_set) {
    if (rule_set)
        return rule_set;
    const char *current = resolve_rule_set(protocol, &(be_iou_types){});
    for (size_t i = 0; i < BE_COUNT(added_rule_sets); i++)
        if (strcmp(current, added_rule_sets[i].added) == 0)
            return added_rule_sets[i].original;
    return current;
}

const char *be_choose_saved_protocol(const char *requested, const char *protocol, const char *rule_set,
                                     const be_iou_types *types) {
    if (requested && be_casecmp(requested, protocol) != 0)
        return requested;
    const char *saved = be_get_saved_rule_set(protocol, rule_set);
    if (strcmp(saved, resolve_rule_set(protocol, types)) != 0)
        return saved;
    return requested ? requested : protocol;
}

bool be_has_same_matching(const char *rule_set, const be_eval_params *params) {
    be_eval_params saved;
    boxeval_error unused;
    const be_match_params *a = &saved.match, *b = &params->match;
    if (!be_get_protocol_params(&saved, rule_set, params->iou_type, &unused))
        return false;
    saved.geometry.is_same_class_only = params->geometry.is_same_class_only;
    saved.geometry.min_overlap = params->geometry.min_overlap;
    return be_is_same_geometry(&saved.geometry, &params->geometry) && a->overlap_rule == b->overlap_rule &&
           a->best_only == b->best_only && a->ties_to_earlier == b->ties_to_earlier &&
           a->crowd_flags == b->crowd_flags && a->ignore_flags == b->ignore_flags &&
           a->drop_flags == b->drop_flags && a->counted_flags == b->counted_flags &&
           a->federated == b->federated && a->strict_thresholds == b->strict_thresholds;
}
