/* Applies --fail-on, and the notes that fail a gate by default. */
#include "analysis/gate/context.h"
#include "base/error.h"
#include "base/note_codes.h"

const boxeval_note *be_find_note(const be_notes *notes, const char *code) {
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].code, code) == 0)
            return &notes->items[i];
    return NULL;
}

bool be_apply_note_rule(be_gate_context *context, const be_gate_rule *rule) {
    be_gate_result *result = be_add_result(context, rule, rule->name, BE_OVERALL);
    if (!result)
        return false;
    const boxeval_note *note = be_find_note(context->gate->notes, rule->name);
    if (note)
        return be_set_status(context, result, BE_STATUS_FAILED, "%s", note->message);
    if (!be_check_note_code(rule->name, context->error))
        return false;
    /* Empty predictions raise almost no note, so the rule would test nothing. */
    if (!context->evaluation->eval_set->predictions.count)
        return be_set_status(context, result, BE_STATUS_FAILED, BE_NO_PREDICTIONS_REASON);
    result->status = BE_STATUS_PASSED;
    return true;
}

/* Adds a failure for each blocking note that has no rule of its own, and no result if there is none. */
bool be_apply_implicit_note_rules(be_gate_context *context) {
    be_gate *gate = context->gate;
    for (size_t i = 0; i < BE_CODE_COUNT; i++) {
        const char *code = be_note_infos[i].name;
        const boxeval_note *note = be_find_note(gate->notes, code);
        if (!note || !be_is_blocking_note(gate->rules, code) || be_has_note_rule(gate->rules, code))
            continue;
        be_gate_rule *rule = be_arena_alloc(&gate->arena, 1, sizeof *rule);
        if (!rule)
            return be_fail_memory(context->error);
        *rule = (be_gate_rule){.kind = BE_RULE_NOTE, .option = "fail-on", .name = code, .is_implicit = true};
        be_gate_result *result = be_add_result(context, rule, code, BE_OVERALL);
        if (!result || !be_set_status(context, result, BE_STATUS_FAILED, "%.900s (--allow %s accepts this)",
                                      note->message, code))
            return false;
    }
    return true;
}
