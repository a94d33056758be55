/* Rejects a baseline that no drop could be measured from. */
#include "analysis/gate/comparable.h"
#include "analysis/gate/context.h"
#include "analysis/gate/vanished_classes.h"
#include "base/error.h"
#include "base/note_codes.h"

/* No model could drop from a baseline whose own result is 0. */
static bool validate_results(const be_gate_context *context, be_gate_requirements needs) {
    const be_baseline *baseline = context->baseline;
    if (needs.baseline && (!baseline->options.prediction_count || isnan(baseline->confidence)))
        return be_fail(
            context->error,
            "%s: the baseline has no predictions, so nothing could drop from it; " BE_REGENERATE_ADVICE,
            baseline->name);
    const bool names_type = context->type_index || context->evaluation->view;
    if (needs.baseline && be_get_saved_metric(&baseline->metrics, "mAP") == 0)
        return be_fail(context->error,
                       "%s: the baseline's %s%smAP is 0, so nothing could drop from it; fix its predictions, "
                       "then " BE_REGENERATE_ADVICE,
                       baseline->name, names_type ? context->evaluation->params.iou_type->name : "",
                       names_type ? "." : "");
    return true;
}

static bool validate_baseline_notes(const be_gate *gate, boxeval_error *error) {
    const be_baseline *baseline = gate->baseline;
    for (size_t i = 0; i < BE_CODE_COUNT; i++) {
        const char *code = be_note_infos[i].name;
        if (be_is_blocking_note(gate->rules, code) && baseline->has_note[i])
            return be_fail(error,
                           "%s: the baseline has the note %s, which invalidates its metrics; fix the cause "
                           "and " BE_REGENERATE_ADVICE ", or accept it with --allow %s",
                           baseline->name, code, code);
    }
    return true;
}

bool be_prepare_baseline(be_gate_context *context) {
    be_gate *gate = context->gate;
    const be_baseline *baseline = context->baseline;
    const be_gate_requirements needs =
        be_get_type_requirements(gate->rules, context->evaluation->params.iou_type);
    if (!validate_results(context, needs) || !validate_baseline_notes(gate, context->error))
        return false;
    if (needs.baseline_at_confidence && baseline->confidence != context->evaluation->confidence)
        return be_fail_usage(
            context->error,
            "%s: the baseline's precision, recall and counts are at confidence %s, but --conf is "
            "%s; omit --conf, or save a baseline with it",
            baseline->name, be_format_double(baseline->confidence).text,
            be_format_double(context->evaluation->confidence).text);
    const size_t class_count = context->evaluation->eval_set->class_count;
    context->baseline_class_indices =
        be_arena_alloc(&gate->arena, class_count, sizeof *context->baseline_class_indices);
    context->has_vanished = be_arena_alloc(&gate->arena, class_count, sizeof *context->has_vanished);
    if (!context->baseline_class_indices || !context->has_vanished)
        return be_fail_memory(context->error);
    if (!be_map_baseline_classes(baseline, context->evaluation, context->baseline_class_indices,
                                 context->error))
        return false;
    for (uint32_t c = 0; c < class_count; c++)
        context->has_vanished[c] =
            context->baseline_class_indices[c] != BE_NONE &&
            be_has_class_vanished(baseline, &baseline->classes[context->baseline_class_indices[c]],
                                  context->evaluation, c);
    return true;
}
