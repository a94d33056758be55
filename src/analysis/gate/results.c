/* Adds results, and decides whether their values pass. */
#include "analysis/gate/context.h"

#include "base/error.h"

be_gate_result *be_add_result(be_gate_context *context, const be_gate_rule *rule, const char *name,
                              uint32_t class_index) {
    be_gate *gate = context->gate;
    if (gate->result_count == BE_MAX_GATE_RESULTS) {
        (void)be_fail_usage(context->error, "the rules produce more than %d results (the limit)",
                            BE_MAX_GATE_RESULTS);
        return NULL;
    }
    if (!BE_RESERVE(gate->results, gate->capacity, gate->result_count + 1)) {
        (void)be_fail_memory(context->error);
        return NULL;
    }
    gate->results[gate->result_count] = (be_gate_result){.rule = rule,
                                                         .name = name,
                                                         .type_index = context->type_index,
                                                         .class_index = class_index,
                                                         .baseline = NAN,
                                                         .value = NAN,
                                                         .margin = NAN,
                                                         .delta_interval = BE_UNDEFINED_CHANGE,
                                                         .status = BE_STATUS_FAILED,
                                                         .reason = ""};
    return &gate->results[gate->result_count++];
}

bool be_set_status(be_gate_context *context, be_gate_result *result, be_rule_status status,
                   const char *format, ...) {
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(reason, sizeof reason, format, arguments);
    va_end(arguments);
    result->status = status;
    result->reason = be_arena_copy_string(&context->gate->arena, reason, strlen(reason));
    return result->reason || be_fail_memory(context->error);
}

bool be_skip_if_few_objects(be_gate_context *context, be_gate_result *result, size_t object_count,
                            bool has_vanished) {
    const be_gate_rules *rules = context->gate->rules;
    return object_count >= be_get_min_objects(rules) || (has_vanished && !rules->min_objects) ||
           be_set_status(context, result, BE_STATUS_SKIPPED, "%zu object%s, under --min-objects %u",
                         object_count, be_pluralize(object_count), be_get_min_objects(rules));
}

static double compute_margin(const be_gate_result *result) {
    const be_gate_rule *rule = result->rule;
    if (rule->kind != BE_RULE_DROP)
        return rule->kind == BE_RULE_MIN ? result->value - rule->limit : rule->limit - result->value;
    const double change = result->value - result->baseline;
    return rule->limit + (rule->metric.higher_is_better ? change : -change);
}

static bool handle_undefined_metric(be_gate_context *context, be_gate_result *result) {
    const bool for_baseline = result->rule->kind == BE_RULE_DROP && isnan(result->baseline);
    /* Otherwise a class that no model detects would fail an unchanged model on precision. */
    if (for_baseline && isnan(result->value) && result->rule->every_class)
        return be_set_status(context, result, BE_STATUS_SKIPPED, "undefined, as in the baseline");
    return be_set_status(context, result, BE_STATUS_FAILED, "%s is undefined%s", result->name,
                         isnan(result->value) ? "" : " in the baseline");
}

static bool compute_class_drops(be_class_drops *drops, const be_gate_context *context,
                                const be_gate_result *result) {
    be_evaluation_pair pair = {context->baseline_evaluation, context->evaluation,
                               context->baseline_class_indices, context->has_vanished};
    be_evaluation baseline_slice = {}, candidate_slice = {};
    bool ok = true;
    if (result->slice) {
        ok = be_evaluate_slice(&baseline_slice, be_find_slice(&context->baseline->slices, result->slice),
                               pair.baseline, context->error) &&
             be_evaluate_slice(&candidate_slice, result->slice, pair.candidate, context->error);
        pair.baseline = &baseline_slice;
        pair.candidate = &candidate_slice;
    }
    if (ok)
        *drops =
            be_compute_class_drops(&pair, be_find_metric(pair.candidate, result->name), result->class_index);
    be_evaluation_free(&baseline_slice);
    be_evaluation_free(&candidate_slice);
    return ok;
}

/* For a drop past its limit whose interval contains 0. */
static bool apply_noise_exemption(be_gate_context *context, be_gate_result *result, const char *excess) {
    be_class_drops drops;
    if (!compute_class_drops(&drops, context, result))
        return false;
    const double limit = result->rule->limit + BE_LIMIT_TOLERANCE;
    if (drops.vanished_drop > limit)
        return be_set_status(context, result, BE_STATUS_FAILED, "%s; vanished class%s: %s", excess,
                             drops.vanished_names.count == 1 ? "" : "es", drops.vanished_names.text);
    if (be_is_one_sided_drop(&drops, &result->delta_interval, limit))
        return be_set_status(
            context, result, BE_STATUS_FAILED,
            "%s; one-sided: equivalent to %.0f lost objects, and almost no resample reverses it", excess,
            drops.lost_object_count);
    if (be_is_severe_drop(&drops, &result->rule->metric, result->baseline, limit))
        return be_set_status(context, result, BE_STATUS_FAILED,
                             "%s; too severe to excuse: equivalent to %.0f lost objects", excess,
                             drops.lost_object_count);
    return be_set_status(context, result, BE_STATUS_PASSED, "%s, but within noise", excess);
}

static bool handle_violation(be_gate_context *context, be_gate_result *result, bool has_vanished) {
    const bool tests_significance = result->rule->kind == BE_RULE_DROP && context->bootstrap;
    const be_change_status change_status = result->delta_interval.status;
    char excess[48];
    be_format(excess, sizeof excess, "%.*g past the limit", result->margin > -100 ? 3 : 9, -result->margin);
    if (has_vanished)
        return be_set_status(context, result, BE_STATUS_FAILED, "%s; %s", excess,
                             result->slice ? "no object of the slice is detected" : "the class has vanished");
    if (tests_significance && (change_status == BE_CHANGE_NOISE || be_has_one_sided_status(change_status)))
        return apply_noise_exemption(context, result, excess);
    return be_set_status(
        context, result, BE_STATUS_FAILED, "%s%s", excess,
        !tests_significance                         ? ""
        : change_status == BE_CHANGE_UNDEFINED      ? ", with no interval to test significance"
        : change_status == BE_CHANGE_TOO_FEW_GROUPS ? ", with too few groups to test significance"
        : change_status == BE_CHANGE_TOO_FEW_IMAGES ? ", and beyond the noise of so few images"
                                                    : ", and beyond noise");
}

bool be_decide_status(be_gate_context *context, be_gate_result *result, const be_metric_spec *spec,
                      bool has_vanished) {
    const be_gate_rule *rule = result->rule;
    const uint32_t class_index = result->class_index;
    result->margin = compute_margin(result);
    const be_eval_set *eval_set = context->evaluation->eval_set;
    /* Empty predictions have no false positives, so maximum rules must fail too. */
    if (!eval_set->predictions.count)
        return be_set_status(context, result, BE_STATUS_FAILED, BE_NO_PREDICTIONS_REASON);
    /* Where only predictions name the background images, more false positives can lower a rate. */
    if (rule->kind == BE_RULE_DROP && rule->metric.counts_backgrounds &&
        context->baseline->options.image_count != (double)eval_set->image_count)
        return be_set_status(context, result, BE_STATUS_FAILED,
                             "the baseline has other background images; list them all in the ground truth");
    if (rule->kind == BE_RULE_MAX && rule->class_name && spec->id == BE_METRIC_FN &&
        !be_get_object_count(context->evaluation, class_index))
        return be_set_status(context, result, BE_STATUS_FAILED,
                             "the class has no objects, so the rule tests nothing");
    if (isnan(result->margin))
        return handle_undefined_metric(context, result);
    if (result->margin < -BE_LIMIT_TOLERANCE)
        return handle_violation(context, result, has_vanished);
    const bool always_passes = rule->kind == BE_RULE_DROP && rule->metric.higher_is_better &&
                               rule->limit > 0 && rule->limit >= result->baseline;
    /* Neither the baseline nor the value then shows that the model finds anything. */
    if (rule->kind == BE_RULE_DROP && !spec->is_micro && rule->metric.higher_is_better &&
        class_index == BE_OVERALL && !result->slice && fmax(result->baseline, result->value) <= rule->limit)
        return be_set_status(
            context, result, BE_STATUS_FAILED,
            "the baseline and the value are both within the limit of 0, so the rule tests nothing");
    return be_set_status(context, result, BE_STATUS_PASSED, "%s",
                         always_passes ? "even 0 would be within the limit" : "");
}
