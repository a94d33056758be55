#include "analysis/gate/gate.h"

#include "analysis/gate/context.h"
#include "base/error.h"

static bool find_rule_metric(const be_gate_context *context, const be_gate_rule *rule,
                             const be_metric_spec **spec) {
    const be_evaluation *evaluation = context->evaluation;
    *spec = be_find_gate_metric(evaluation, rule->name);
    if (*spec)
        return !rule->metric.is_threshold || isnan(evaluation->params.confidence) ||
               be_fail_usage(context->error,
                             "--conf or the baseline fixes the confidence, so this rule would test nothing");
    be_string_buffer names = {};
    const be_metric_spec *candidate;
    for (size_t i = 0; (candidate = be_get_gate_metric(evaluation, i)); i++)
        be_string_appendf(&names, "%s%s", i ? ", " : "", be_get_metric_name(candidate));
    (void)be_fail_usage(context->error,
                        "there is no metric \"%.60s\"%s%s; write METRIC, %s:METRIC or a form like "
                        "segm.METRIC, with one of %s",
                        rule->name, evaluation->view ? " for " : "",
                        evaluation->view ? evaluation->params.iou_type->name : "",
                        rule->is_per_slice ? "SLICE" : "CLASS", be_string_get(&names));
    be_string_free(&names);
    return false;
}

static bool apply_to_type(be_gate_context *context, const be_gate_rule *rule) {
    const be_metric_spec *spec;
    return find_rule_metric(context, rule, &spec) && be_check_limit(rule, context->error) &&
           (rule->is_per_slice ? be_apply_slice_rule : be_apply_class_rule)(context, rule, spec);
}

/* A drop rule without a type applies to each of the baseline's that has its metric. */
static bool apply_rule(be_gate_context *contexts, size_t type_count, const be_gate_rule *rule) {
    if (rule->kind == BE_RULE_NOTE)
        return be_apply_note_rule(contexts, rule);
    const be_iou_types types = be_list_iou_types(contexts->evaluation);
    if (rule->iou_type)
        return apply_to_type(&contexts[be_find_type_index(&types, rule->iou_type)], rule);
    if (rule->kind != BE_RULE_DROP)
        return apply_to_type(contexts, rule);
    const size_t previous_count = contexts->gate->result_count;
    for (size_t i = 0; i < type_count; i++)
        if (contexts[i].baseline && be_find_gate_metric(contexts[i].evaluation, rule->name) &&
            !apply_to_type(&contexts[i], rule))
            return false;
    /* Fails, with a list of the metrics. */
    return contexts->gate->result_count > previous_count ||
           apply_to_type(&contexts[be_find_type_index(&types, contexts->gate->baseline->types.items[0])],
                         rule);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_results(const void *first, const void *second) {
    const be_gate_result *a = first, *b = second;
    if (a->status != b->status)
        return COMPARE(a->status, b->status);
    if (a->rule->is_implicit != b->rule->is_implicit)
        return COMPARE(b->rule->is_implicit, a->rule->is_implicit);
    if (a->rule->is_implicit)
        return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : COMPARE(a->type_index, b->type_index);
    if (a->rule != b->rule)
        return COMPARE(a->rule, b->rule);
    if (a->type_index != b->type_index)
        return COMPARE(a->type_index, b->type_index);
    const int by_margin =
        COMPARE(fmax(a->margin, -INFINITY), fmax(b->margin, -INFINITY)); /* NaN comes first */
    if (by_margin)
        return by_margin;
    return a->slice && b->slice ? be_compare_slices(a->slice, b->slice)
                                : COMPARE(a->class_index, b->class_index);
}

static be_gate_context make_context(be_gate *gate, uint32_t type_index, boxeval_error *error) {
    const be_evaluation *evaluation = be_get_type_evaluation(gate->evaluation, type_index);
    const be_iou_type *iou_type = evaluation->params.iou_type;
    be_gate_context context = {.gate = gate,
                               .type_index = type_index,
                               .evaluation = evaluation,
                               .slices = gate->slices[type_index],
                               .baseline = be_find_type_baseline(gate->baseline, iou_type),
                               .reader.evaluation = evaluation,
                               .error = error};
    if (gate->bootstraps && gate->bootstraps[type_index].models) {
        context.bootstrap = &gate->bootstraps[type_index];
        context.baseline_evaluation = be_find_type_evaluation(gate->baseline_evaluation, iou_type);
    }
    return context;
}

bool be_apply_gate(be_gate *gate, boxeval_error *error) {
    const size_t type_count = gate->evaluation->further_type_count + 1;
    be_gate_context contexts[BE_MAX_IOU_TYPES];
    contexts[0] = make_context(gate, 0, error);
    bool ok = true;
    for (uint32_t i = 1; i < type_count; i++)
        contexts[i] = make_context(gate, i, error);
    for (size_t i = 0; ok && i < type_count; i++)
        ok = !contexts[i].baseline || be_prepare_baseline(&contexts[i]);
    ok = ok && be_apply_implicit_note_rules(contexts);
    for (size_t i = 0; ok && i < gate->rules->count; i++) {
        const be_gate_rule *rule = &gate->rules->rules[i];
        ok = apply_rule(contexts, type_count, rule) ||
             be_fail_at(error, "%s%s--%s %.120s", rule->file ? rule->file : "", rule->file ? ": " : "",
                        rule->option, rule->value);
    }
    for (size_t i = 0; i < type_count; i++) {
        be_metric_reader_free(&contexts[i].reader);
        ok &= be_class_finder_close(&contexts[i].finder, error);
    }
    if (!ok)
        return false;
    if (gate->result_count)
        qsort(gate->results, gate->result_count, sizeof *gate->results, compare_results);
    for (size_t i = 0; i < gate->result_count; i++)
        gate->counts[gate->results[i].status]++;
    return true;
}

void be_gate_free(be_gate *gate) {
    free(gate->results);
    be_arena_free(&gate->arena);
}
