/* Applies a rule to one slice or to every slice. */
#include "analysis/gate/context.h"
#include "analysis/gate/vanished_classes.h"
#include "base/ascii.h"
#include "base/error.h"

/* The index in be_class_metric_specs, or BE_CLASS_METRIC_COUNT. */
static size_t find_class_metric(const be_metric_spec *spec) {
    size_t index = 0;
    while (index < BE_CLASS_METRIC_COUNT &&
           strcmp(be_get_metric_name(spec), be_get_class_metric_name(index)) != 0)
        index++;
    return index;
}

static bool is_slice_metric(const be_metric_spec *spec) {
    return find_class_metric(spec) < BE_CLASS_METRIC_COUNT || be_is_function_of_counts(spec) ||
           spec->id == BE_METRIC_MR2;
}

static bool fail_unsupported_metric(const be_gate_context *context, const be_metric_spec *rejected) {
    be_string_buffer names = {};
    const be_metric_spec *spec;
    for (size_t i = 0; (spec = be_get_gate_metric(context->evaluation, i)); i++)
        if (is_slice_metric(spec))
            be_string_appendf(&names, "%s%s", names.length ? ", " : "", be_get_metric_name(spec));
    (void)be_fail_usage(context->error, "slices have no %s; choose from %s", be_get_metric_name(rejected),
                        be_string_get(&names));
    be_string_free(&names);
    return false;
}

static double get_slice_metric(const be_slice *slice, const be_metric_spec *spec, size_t image_count) {
    if (spec->id == BE_METRIC_MR2)
        return slice->miss_rate;
    return be_is_function_of_counts(spec) ? be_compute_from_counts(spec, slice->counts, image_count)
                                          : slice->metrics[find_class_metric(spec)];
}

static const be_slices *get_baseline_slices(const be_gate_context *context) {
    return context->baseline ? &context->baseline->slices : NULL;
}

/* `saved` has the images of `result->slice`. */
static void read_baseline(const be_gate_context *context, be_gate_result *result, const be_slice *saved,
                          const be_metric_spec *spec) {
    if (be_depends_on_confidence(&result->rule->metric) &&
        context->baseline->confidence != context->evaluation->confidence)
        return;
    result->baseline = get_slice_metric(saved, spec, result->slice->image_count);
    if (context->bootstrap && context->bootstrap->models[1].slices && !be_is_function_of_counts(spec) &&
        spec->id != BE_METRIC_MR2) {
        const ptrdiff_t index = saved - context->baseline->slices.items;
        result->delta_interval = context->bootstrap->models[1].slices[index][find_class_metric(spec)].change;
    }
}

/* For a slice that the rule cannot test. Only an explicit --min-objects skips one, and only an empty one. */
static bool reject_slice(be_gate_context *context, be_gate_result *result, size_t object_count,
                         const char *reason) {
    if (!object_count && !result->rule->slice_name && context->gate->rules->min_objects)
        return be_skip_if_few_objects(context, result, 0, false);
    return be_set_status(context, result, BE_STATUS_FAILED, "%s", reason);
}

/* `slice` is this run's or the baseline's. */
static bool apply_to_slice(be_gate_context *context, const be_gate_rule *rule, const be_metric_spec *spec,
                           const be_slice *slice) {
    const be_slice *current = be_find_slice(context->slices, slice),
                   *saved = be_find_slice(get_baseline_slices(context), slice);
    be_gate_result *result = be_add_result(context, rule, be_get_metric_name(spec), BE_OVERALL);
    if (!result)
        return false;
    result->slice = current ? current : slice;
    if (!current)
        return reject_slice(context, result, slice->object_count, "only the baseline has this slice");
    result->value = get_slice_metric(current, spec, current->image_count);
    const bool is_comparable = saved && be_have_same_images(current, saved);
    if (is_comparable)
        read_baseline(context, result, saved, spec);
    else if (rule->kind == BE_RULE_DROP)
        return reject_slice(context, result, current->object_count + (saved ? saved->object_count : 0),
                            saved ? "the slice has other images than in the baseline"
                                  : "the baseline lacks this slice");
    const bool needs_objects = spec->id != BE_METRIC_FP && spec->id != BE_METRIC_FPPI;
    if (needs_objects && !current->object_count)
        return reject_slice(context, result, 0,
                            rule->slice_name ? "the slice has no objects"
                                             : "the slice has no objects (--min-objects 1 skips it)");
    const bool has_vanished = is_comparable && !current->counts.tp && saved->counts.tp >= BE_VANISHED_MIN_TP;
    return be_decide_status(context, result, spec, has_vanished) &&
           (rule->slice_name || !needs_objects ||
            be_skip_if_few_objects(context, result, current->object_count, has_vanished));
}

static bool apply_to_every_slice(be_gate_context *context, const be_gate_rule *rule,
                                 const be_metric_spec *spec) {
    const be_gate *gate = context->gate;
    const be_slices *slices = context->slices, *saved = get_baseline_slices(context);
    const size_t first_result = gate->result_count;
    for (size_t i = 0; i < slices->count; i++)
        if (!apply_to_slice(context, rule, spec, &slices->items[i]))
            return false;
    for (size_t i = 0; saved && i < saved->count; i++)
        if (!be_find_slice(slices, &saved->items[i]) &&
            !apply_to_slice(context, rule, spec, &saved->items[i]))
            return false;
    for (size_t i = first_result; i < gate->result_count; i++)
        if (gate->results[i].status != BE_STATUS_SKIPPED)
            return true;
    be_gate_result *result = be_add_result(context, rule, be_get_metric_name(spec), BE_OVERALL);
    return result &&
           be_set_status(context, result, BE_STATUS_FAILED, "covers no slice; lower --min-objects from %u",
                         be_get_min_objects(gate->rules));
}

/* The slice with exactly this label, or else the only one that differs from it in case. May return NULL. */
static const be_slice *find_typed_slice(const be_slices *slices, const char *label) {
    const be_slice *match = NULL;
    size_t match_count = 0;
    for (size_t i = 0; slices && i < slices->count; i++) {
        const be_slice *slice = &slices->items[i];
        if (strcmp(be_get_slice_label(slice), label) == 0)
            return slice;
        if (be_casecmp(be_get_slice_label(slice), label) == 0 && !match_count++)
            match = slice;
    }
    return match_count == 1 ? match : NULL;
}

bool be_apply_slice_rule(be_gate_context *context, const be_gate_rule *rule, const be_metric_spec *spec) {
    if (!is_slice_metric(spec))
        return fail_unsupported_metric(context, spec);
    if (rule->kind == BE_RULE_DROP && !context->baseline->slices.count)
        return be_fail(
            context->error,
            "%s: the baseline's slices are missing or invalid; evaluate it with this --slice, as in "
            "`boxeval eval GT PRED --slice BY --json FILE`",
            context->baseline->name);
    if (!rule->slice_name)
        return apply_to_every_slice(context, rule, spec);
    const be_slice *slice = find_typed_slice(context->slices, rule->slice_name);
    slice = slice ? slice : find_typed_slice(get_baseline_slices(context), rule->slice_name);
    if (slice)
        return apply_to_slice(context, rule, spec, slice);
    be_examples names = {};
    for (size_t i = 0; i < context->slices->count; i++)
        be_examples_add(&names, be_get_slice_label(&context->slices->items[i]));
    return be_fail_usage(context->error, "no slice has the name \"%.80s\"; the slices are %s",
                         rule->slice_name, names.text);
}
