#include "analysis/thresholds/thresholds.h"

#include <inttypes.h>

#include "base/error.h"
#include "protocols/saved.h"

static be_target_status check_target_at(const be_detection_curves *curves, const be_objective *objective,
                                        double confidence) {
    const be_threshold_curve *curve = &curves->by_level[be_get_objective_level(objective)];
    const be_binary_metrics metrics =
        be_compute_curve_metrics(curve, be_count_at_threshold(curve, confidence), &objective->cost_params);
    return be_check_target(objective, &metrics);
}

/* The lowest confidence of a true positive that keeps the image-level rate within the target; NaN if none
 * does. */
static double find_lowest_tp_within_target(const be_detection_curves *curves, const be_objective *objective) {
    const be_threshold_step *steps = curves->by_level[BE_BOX_LEVEL].steps;
    size_t low = 0, high = curves->by_level[BE_BOX_LEVEL].step_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (check_target_at(curves, objective, steps[middle].score) != BE_TARGET_REACHED)
            high = middle;
        else
            low = middle + 1;
    }
    return low ? steps[low - 1].score : NAN;
}

/* Within an image-level target, maximizes both image-level and box-level recall. */
static double choose_confidence(const be_detections *detections, const be_detection_curves *curves,
                                const be_objective *objective) {
    if (!detections->has_objects)
        return be_choose_lowest_threshold(&curves->by_level[be_get_objective_level(objective)],
                                          &curves->by_level[BE_BOX_LEVEL], objective);
    if (objective->kind != BE_OBJECTIVE_IMAGE_FPR)
        return be_choose_threshold(&curves->by_level[BE_BOX_LEVEL], objective);
    return fmin(be_choose_threshold(&curves->by_level[BE_IMAGE_LEVEL], objective),
                find_lowest_tp_within_target(curves, objective));
}

static bool choose_confidences(const be_thresholds *thresholds, double *overall, double *per_class,
                               boxeval_error *error) {
    const be_detections *detections = &thresholds->curves;
    const be_objective_kind kind = thresholds->objective.kind;
    if (!detections->has_objects && kind != BE_OBJECTIVE_FPPI && kind != BE_OBJECTIVE_IMAGE_FPR)
        return be_fail_usage(error,
                             "the ground truth has no objects, so no confidence can be chosen for %s; count "
                             "false positives with --conf SCORE or --apply FILE, or limit them with --target "
                             "fppi=N or --target image-fpr=RATE",
                             be_describe_objective(&thresholds->objective).text);
    if (detections->has_objects && kind == BE_OBJECTIVE_IMAGE_FPR &&
        detections->pooled.by_level[BE_IMAGE_LEVEL].negative_count == 0)
        return be_fail(error,
                       "every image contains every class, so there is no image-level false positive rate; "
                       "add background images, or use --target fppi=N");
    *overall = choose_confidence(detections, &detections->pooled, &thresholds->objective);
    if (isnan(*overall))
        *overall = detections->pooled.by_level[BE_BOX_LEVEL].last.score;
    for (size_t c = 0; c < detections->evaluation->eval_set->class_count; c++) {
        /* For a class without objects, rejecting all is optimal only because it can have no false negatives.
         */
        const be_detection_curves *curves = &detections->classes[c];
        const bool needs_own_threshold =
            be_get_object_count(detections->evaluation, c) ||
            check_target_at(curves, &thresholds->objective, *overall) == BE_TARGET_MISSED;
        per_class[c] =
            needs_own_threshold ? choose_confidence(detections, curves, &thresholds->objective) : NAN;
    }
    return true;
}

static bool apply_saved_objective(be_objective *objective, const be_saved_thresholds *saved,
                                  boxeval_error *error) {
    if (!saved->objective_name)
        return true;
    const be_cost_params requested = objective->cost_params;
    objective->kind = be_find_objective_kind(saved->objective_name, strlen(saved->objective_name));
    objective->bound = saved->bound;
    if (!isnan(requested.beta) ? objective->kind == BE_OBJECTIVE_F_BETA
                               : !isnan(requested.fp_cost) && objective->kind == BE_OBJECTIVE_COST)
        return be_fail_usage(error,
                             "%s specifies the --%s that its thresholds were optimized for; omit the option",
                             saved->path, objective->kind == BE_OBJECTIVE_COST ? "cost" : "beta");
    if (objective->kind == BE_OBJECTIVE_F_BETA)
        objective->cost_params.beta = saved->beta;
    if (objective->kind == BE_OBJECTIVE_COST) {
        objective->cost_params.fp_cost = saved->fp_cost;
        objective->cost_params.fn_cost = saved->fn_cost;
    }
    return (objective->kind < BE_OBJECTIVE_FPR && be_has_target(objective) == !isnan(objective->bound)) ||
           be_fail(error, "%s: the \"goal\" is unknown to this release; regenerate the thresholds",
                   saved->path);
}

static bool has_same_merges(const be_eval_set *eval_set, const be_saved_thresholds *saved) {
    bool is_equal = eval_set->merge_count == saved->merge_count;
    for (size_t i = 0; is_equal && i < saved->merge_count; i++)
        is_equal = strcmp(eval_set->merges[i], saved->merges[i]) == 0;
    return is_equal;
}

static void add_provenance_notes(be_notes *notes, const be_evaluation *evaluation,
                                 const be_saved_thresholds *saved) {
    char fingerprint[17];
    be_format(fingerprint, sizeof fingerprint, "%016" PRIx64, evaluation->eval_set->fingerprint);
    be_add_note(
        notes, BE_CODE_SAME_SPLIT,
        saved->objective_name && saved->fingerprint && strcmp(saved->fingerprint, fingerprint) == 0,
        "the thresholds were chosen on this same ground truth, so the metrics are optimistic; report on "
        "another split");
    const be_eval_params *params = &evaluation->params;
    const double iou = be_get_operating_iou(params);
    const char *rule_set = saved->protocol ? be_get_saved_rule_set(saved->protocol, saved->rule_set) : NULL;
    if (rule_set && (!be_has_same_matching(rule_set, params) || saved->iou != iou))
        be_add_note(
            notes, BE_CODE_OTHER_RULES, 1,
            "the thresholds were chosen under the %.48s protocol at IoU %g, and are scored under %s at IoU "
            "%g; --protocol and --iou set these",
            rule_set, saved->iou, params->rule_set, iou);
    be_add_note(notes, BE_CODE_OTHER_RULES, saved->nms_iou != evaluation->eval_set->nms_iou,
                "the thresholds were chosen %s%s, unlike this run",
                saved->nms_iou ? "with --nms " : "without --nms",
                saved->nms_iou ? be_format_double(saved->nms_iou).text : "");
    be_add_note(notes, BE_CODE_OTHER_RULES, !has_same_merges(evaluation->eval_set, saved),
                "the thresholds were chosen %s --merge, unlike this run",
                saved->merge_count ? "with another" : "without");
}

static bool apply_saved_thresholds(be_thresholds *thresholds, const be_saved_thresholds *saved,
                                   double *per_class, boxeval_error *error) {
    const be_evaluation *evaluation = thresholds->curves.evaluation;
    be_examples unknown = {};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_class *category = &evaluation->eval_set->classes[c];
        const be_saved_class *saved_class =
            be_find_saved_class(saved, be_get_class_label(category), category->id);
        per_class[c] = saved_class ? saved_class->confidence : NAN;
        if (!saved_class && be_get_class_counts(evaluation, c)->prediction_count)
            be_examples_add(&unknown, be_get_class_label(category));
    }
    be_add_note(&thresholds->notes, BE_CODE_UNSAVED_CLASSES, unknown.count,
                "the saved thresholds lack %zu of the classes (%s); these use the overall confidence",
                unknown.count, unknown.text);
    add_provenance_notes(&thresholds->notes, evaluation, saved);
    return apply_saved_objective(&thresholds->objective, saved, error);
}

be_target_status be_get_target_status(const be_objective *objective, const be_metric_row *row) {
    return be_check_target(objective, &row->by_level[be_get_objective_level(objective)]);
}

static void add_target_missed_note(be_thresholds *thresholds) {
    const be_objective *objective = &thresholds->objective;
    const be_eval_set *eval_set = thresholds->curves.evaluation->eval_set;
    be_examples missed = {};
    if (be_get_target_status(objective, &thresholds->overall.micro) == BE_TARGET_MISSED)
        be_examples_add(&missed, "all classes together");
    for (size_t c = 0; c < eval_set->class_count; c++)
        if (be_get_target_status(objective, &thresholds->per_class.classes[c]) == BE_TARGET_MISSED)
            be_examples_add(&missed, be_get_class_label(&eval_set->classes[c]));
    if (thresholds->source == BE_THRESHOLDS_OPTIMIZED)
        be_add_note(&thresholds->notes, BE_CODE_TARGET_MISSED, missed.count,
                    "%s cannot be reached for %s; the closest achievable threshold is used",
                    be_describe_objective(objective).text, missed.text);
    else
        be_add_note(&thresholds->notes, BE_CODE_TARGET_MISSED, missed.count,
                    "%s is not met on this data for %s", be_describe_objective(objective).text, missed.text);
}

static bool resolve_thresholds(be_thresholds *thresholds, const be_saved_thresholds *saved, double *per_class,
                               boxeval_error *error) {
    const be_detections *detections = &thresholds->curves;
    const be_evaluation *evaluation = detections->evaluation;
    double overall = saved ? saved->confidence : evaluation->params.confidence;
    if (saved ? !apply_saved_thresholds(thresholds, saved, per_class, error)
              : thresholds->source == BE_THRESHOLDS_OPTIMIZED &&
                    !choose_confidences(thresholds, &overall, per_class, error))
        return false;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        thresholds->uses_global_threshold[c] =
            thresholds->source == BE_THRESHOLDS_EXPLICIT || isnan(per_class[c]);
        per_class[c] = thresholds->uses_global_threshold[c] ? overall : per_class[c];
    }
    const be_cost_params *cost_params = &thresholds->objective.cost_params;
    if (!be_compute_operating_metrics_at(&thresholds->overall, detections, overall, NULL, cost_params,
                                         error) ||
        !be_compute_operating_metrics_at(&thresholds->per_class, detections, overall, per_class, cost_params,
                                         error))
        return false;
    add_target_missed_note(thresholds);
    return !thresholds->notes.arena.failed || be_fail_memory(error);
}

bool be_find_thresholds(be_thresholds *thresholds, const be_evaluation *evaluation,
                        const be_objective *objective, const be_saved_thresholds *saved,
                        boxeval_error *error) {
    const size_t class_count = evaluation->eval_set->class_count;
    *thresholds = (be_thresholds){.source = saved                                  ? BE_THRESHOLDS_APPLIED
                                            : isnan(evaluation->params.confidence) ? BE_THRESHOLDS_OPTIMIZED
                                                                                   : BE_THRESHOLDS_EXPLICIT,
                                  .objective = *objective,
                                  .uses_global_threshold = be_alloc(class_count, sizeof(bool)),
                                  .class_lrps = be_alloc(class_count, sizeof(be_lrp))};
    thresholds->was_optimized =
        saved ? saved->objective_name != NULL : thresholds->source == BE_THRESHOLDS_OPTIMIZED;
    if (!!saved + !isnan(evaluation->params.confidence) + be_has_target(objective) > 1)
        return be_fail_usage(error,
                             "--target, --conf and --apply each set the confidence; specify one of them");
    double *per_class = be_alloc_zero(class_count, sizeof *per_class);
    const bool ok = ((per_class && thresholds->uses_global_threshold && thresholds->class_lrps &&
                      be_compute_lrp(&thresholds->mean_lrp, thresholds->class_lrps, evaluation)) ||
                     be_fail_memory(error)) &&
                    be_compute_detection_curves(&thresholds->curves, evaluation, error) &&
                    resolve_thresholds(thresholds, saved, per_class, error);
    free(per_class);
    return ok;
}

void be_thresholds_free(be_thresholds *thresholds) {
    be_operating_metrics_free(&thresholds->overall);
    be_operating_metrics_free(&thresholds->per_class);
    be_detections_free(&thresholds->curves);
    be_notes_free(&thresholds->notes);
    free(thresholds->uses_global_threshold);
    free(thresholds->class_lrps);
}
