/* The rule set of a saved report or thresholds file. A bare protocol name follows its reference tool, so a
 * file records both its "protocol" and the "rule_set" that this resolved to. */
#ifndef BE_PROTOCOLS_SAVED_H
#define BE_PROTOCOLS_SAVED_H

#include "metrics/params.h"

/* The rule set that a file was made with. `rule_set` is NULL in a file of release 0.1.0. */
const char *be_get_saved_rule_set(const char *protocol, const char *rule_set);

/* The --protocol value for scoring against a saved report of `types`. If `requested` is NULL or repeats
 * `protocol`, the result selects the report's rule set. Returns `requested` itself where that needs no
 * change. */
const char *be_choose_saved_protocol(const char *requested, const char *protocol, const char *rule_set,
                                     const be_iou_types *types);

/* Whether `rule_set` yields the same true and false positives as `params` at equal IoU thresholds and max
 * detections. False if `rule_set` is unknown. */
bool be_has_same_matching(const char *rule_set, const be_eval_params *params);

#endif
