/* The objective that a threshold optimizes, and the search for that threshold. */
#ifndef BE_ANALYSIS_THRESHOLDS_OBJECTIVE_H
#define BE_ANALYSIS_THRESHOLDS_OBJECTIVE_H

#include <boxeval/goal.h>

#include "analysis/thresholds/threshold_curve.h"

typedef enum be_objective_kind {
    BE_OBJECTIVE_F1,
    BE_OBJECTIVE_F_BETA,
    BE_OBJECTIVE_COST,
    /* The targets */
    BE_OBJECTIVE_PRECISION,
    BE_OBJECTIVE_RECALL,
    BE_OBJECTIVE_FPPI,
    BE_OBJECTIVE_IMAGE_FPR,
    BE_OBJECTIVE_FPR,
    BE_OBJECTIVE_COUNT
} be_objective_kind;

/* In JSON, and after --target. */
const char *be_get_objective_name(be_objective_kind kind);
/* BE_OBJECTIVE_COUNT if there is none of that name. */
be_objective_kind be_find_objective_kind(const char *name, size_t length);

typedef struct be_objective {
    be_objective_kind kind;
    double bound; /* of a target; otherwise NaN */
    be_cost_params cost_params;
} be_objective;

static inline bool be_has_target(const be_objective *objective) {
    return objective->kind >= BE_OBJECTIVE_PRECISION;
}

static inline be_level be_get_objective_level(const be_objective *objective) {
    return objective->kind == BE_OBJECTIVE_IMAGE_FPR ? BE_IMAGE_LEVEL : BE_BOX_LEVEL;
}

typedef enum be_target_status {
    BE_TARGET_NOT_APPLICABLE, /* no target, or the data lacks the positives or negatives that it requires */
    BE_TARGET_REACHED,
    BE_TARGET_MISSED,
} be_target_status;

be_target_status be_check_target(const be_objective *objective, const be_binary_metrics *metrics);

/* Higher is better. Counts that meet a target rank above all that do not. */
double be_compute_utility(const be_threshold_curve *curve, const be_objective *objective, be_counts counts);

/* The highest threshold that optimizes `objective`, or comes closest to its target. It is a sample's score
 * unless rejecting all samples is optimal, and NaN if `curve` has no candidate. */
double be_choose_threshold(const be_threshold_curve *curve, const be_objective *objective);

/* For a curve without positives and an objective that limits false positives: the lowest score in
 * `candidates` at which the limit is met, or the next double above their highest if there is none. NaN if
 * there are no scores.
 */
double be_choose_lowest_threshold(const be_threshold_curve *curve, const be_threshold_curve *candidates,
                                  const be_objective *objective);

/* "the best F1", "precision of at least 0.95"... */
typedef struct be_objective_title {
    char text[128];
} be_objective_title;
be_objective_title be_describe_objective(const be_objective *objective);

/* `text` may be NULL. A detector and a classifier have different targets. */
[[nodiscard]] bool be_parse_objective(be_objective *objective, const boxeval_goal *text, bool is_detector,
                                      boxeval_error *error);

#endif
