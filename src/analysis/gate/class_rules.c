/* Applies a rule to the whole evaluation, to one class or to every class. */
#include "analysis/gate/context.h"
#include "base/error.h"

/* Minimum and maximum rules show the baseline's value too, where it has one that is comparable. */
static bool read_baseline(be_gate_context *context, const be_metric_spec *spec, be_gate_result *result) {
    const be_baseline *baseline = context->baseline;
    const bool overall = result->class_index == BE_OVERALL;
    if (!baseline || (!overall && context->baseline_class_indices[result->class_index] == BE_NONE) ||
        (be_depends_on_confidence(&result->rule->metric) &&
         baseline->confidence != context->evaluation->confidence))
        return true;
    const bool is_required = result->rule->kind == BE_RULE_DROP;
    boxeval_error unused;
    if (be_read_baseline_metric(baseline, spec,
                                overall ? BE_OVERALL : context->baseline_class_indices[result->class_index],
                                context->evaluation->eval_set->image_count, &result->baseline,
                                is_required ? context->error : &unused))
        return true;
    result->baseline = NAN;
    return !is_required;
}

static void read_delta_interval(const be_gate_context *context, const be_summary_metric *metric,
                                be_gate_result *result) {
    if (!context->bootstrap || !metric || isnan(result->baseline))
        return;
    const be_estimates *model = &context->bootstrap->models[1];
    if (result->class_index == BE_OVERALL) {
        result->delta_interval = model->metrics[metric - context->evaluation->metrics].change;
        return;
    }
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
        if (strcmp(metric->name, be_get_class_metric_name(i)) == 0)
            result->delta_interval =
                model->classes[context->baseline_class_indices[result->class_index]][i].change;
}

static bool has_vanished(const be_gate_context *context, uint32_t class_index) {
    return context->has_vanished && class_index != BE_OVERALL && context->has_vanished[class_index];
}

static bool apply_to_class(be_gate_context *context, const be_gate_rule *rule, const be_metric_spec *spec,
                           uint32_t class_index) {
    be_gate_result *result = be_add_result(context, rule, be_get_metric_name(spec), class_index);
    if (!result || !be_read_metric(&context->reader, spec, class_index, &result->value, context->error) ||
        !read_baseline(context, spec, result))
        return false;
    read_delta_interval(context, be_get_summary_metric(context->evaluation, spec), result);
    return be_decide_status(context, result, spec, has_vanished(context, class_index));
}

static bool apply_to_every_class(be_gate_context *context, const be_gate_rule *rule,
                                 const be_metric_spec *spec) {
    const be_gate *gate = context->gate;
    const uint32_t min_objects = be_get_min_objects(gate->rules);
    const be_summary_metric *metric = be_get_summary_metric(context->evaluation, spec);
    uint32_t max_objects = 0;
    bool covered = false;
    for (uint32_t c = 0; c < context->evaluation->eval_set->class_count; c++) {
        const uint32_t objects = be_count_metric_objects(context->evaluation, metric, c);
        max_objects = BE_MAX(max_objects, objects);
        if (!objects)
            continue;
        if (!apply_to_class(context, rule, spec, c))
            return false;
        be_gate_result *result = &gate->results[gate->result_count - 1];
        if (!be_skip_if_few_objects(context, result, objects, has_vanished(context, c)))
            return false;
        covered |= result->status == BE_STATUS_FAILED ||
                   (objects >= min_objects && result->status == BE_STATUS_PASSED);
    }
    if (covered)
        return true;
    be_gate_result *result = be_add_result(context, rule, be_get_metric_name(spec), BE_OVERALL);
    if (max_objects && max_objects < min_objects)
        return result &&
               be_set_status(context, result, BE_STATUS_FAILED,
                             "covers no class: the largest has %u object%s; lower --min-objects from %u",
                             max_objects, be_pluralize(max_objects), min_objects);
    return result && be_set_status(context, result, BE_STATUS_FAILED, "covers no class: %s is undefined",
                                   be_get_metric_name(spec));
}

static bool find_class(be_gate_context *context, const char *name, uint32_t *class_index) {
    const be_evaluation *evaluation = context->evaluation;
    const be_eval_set *eval_set = evaluation->eval_set;
    if (!context->finder.has_objects) {
        bool *has_objects = be_arena_alloc(&context->gate->arena, eval_set->class_count, sizeof *has_objects);
        if (!has_objects)
            return be_fail_memory(context->error);
        for (size_t c = 0; c < eval_set->class_count; c++)
            has_objects[c] = be_get_object_count(evaluation, c) != 0;
        context->finder.has_objects = has_objects;
        be_class_finder_index(&context->finder, eval_set);
    }
    *class_index = be_find_class(&context->finder, name);
    if (*class_index == BE_AMBIGUOUS)
        return be_fail_usage(context->error,
                             "several classes are named \"%.80s\"; select one by its id, as in id:3:mAP",
                             name);
    if (*class_index != BE_NONE)
        return true;
    be_examples names = {};
    for (size_t c = 0; c < eval_set->class_count; c++)
        be_examples_add(&names, be_get_class_label(&eval_set->classes[c]));
    return be_fail_usage(context->error, "no class has the name or id \"%.80s\"; the classes are %s", name,
                         names.text);
}

bool be_apply_class_rule(be_gate_context *context, const be_gate_rule *rule, const be_metric_spec *spec) {
    if (rule->every_class)
        return apply_to_every_class(context, rule, spec);
    uint32_t class_index = BE_OVERALL;
    return (!rule->class_name || find_class(context, rule->class_name, &class_index)) &&
           apply_to_class(context, rule, spec, class_index);
}
