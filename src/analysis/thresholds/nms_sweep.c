#include "analysis/thresholds/nms_sweep.h"

#include "protocols/resolve_params.h"

/* Compared in order; higher is better. */
typedef struct step_rank {
    double keys[3];
} step_rank;

/* Ties in the objective go to fewer false positives; for an image-level target, first to more found objects.
 */
static step_rank compute_rank(const be_thresholds *thresholds) {
    const be_objective *objective = &thresholds->objective;
    const be_metric_row *row = &thresholds->overall.micro;
    const be_level level = be_get_objective_level(objective);
    const be_threshold_curve *curve = &thresholds->curves.pooled.by_level[level];
    const double *boxes = row->by_level[BE_BOX_LEVEL].values;
    const double utility =
        be_compute_utility(curve, objective, be_count_at_threshold(curve, row->confidence));
    return (step_rank){{isnan(utility) ? -INFINITY : utility,
                        level == BE_IMAGE_LEVEL ? boxes[BE_METRIC_TP] : 0, -boxes[BE_METRIC_FP]}};
}

static bool is_better_rank(const step_rank *a, const step_rank *b) {
    for (size_t i = 0; i < BE_COUNT(a->keys); i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] > b->keys[i];
    return false;
}

static bool evaluate_step(be_nms_step *step, step_rank *rank, const be_eval_set *eval_set,
                          const be_options *options, const be_objective *objective, boxeval_error *error) {
    be_evaluation evaluation;
    be_thresholds thresholds = {};
    const bool ok = be_evaluate_protocol(&evaluation, eval_set, *eval_set->iou_types.items, options->protocol,
                                         options, error) &&
                    be_find_thresholds(&thresholds, &evaluation, objective, NULL, error);
    if (ok) {
        *step = (be_nms_step){*options->nms_ious, be_get_overall_metrics(&evaluation).ap,
                              evaluation.eval_set->predictions.count, thresholds.overall.micro};
        *rank = compute_rank(&thresholds);
    }
    be_thresholds_free(&thresholds);
    be_evaluation_free(&evaluation);
    return ok;
}

bool be_sweep_nms(be_nms_sweep *sweep, const be_eval_set *eval_set, const be_options *options,
                  const be_objective *objective, boxeval_error *error) {
    be_options step_options = *options;
    step_options.nms_count = 1;
    step_options.skips_error_analysis = true;
    step_rank rank, best_rank = {};
    for (size_t i = 0; i < options->nms_count; i++) {
        *step_options.nms_ious = options->nms_ious[i];
        if (!evaluate_step(&sweep->steps[i], &rank, eval_set, &step_options, objective, error))
            return false;
        if (!i || is_better_rank(&rank, &best_rank)) {
            best_rank = rank;
            sweep->best_index = i;
        }
    }
    sweep->step_count = options->nms_count;
    return true;
}
