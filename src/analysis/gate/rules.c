#include "analysis/gate/rules.h"

#include "base/error.h"
#include "base/note_codes.h"
#include "base/number.h"
#include "base/text.h"

static bool append_rule(be_gate_rules *rules, be_gate_rule rule, boxeval_error *error) {
    if (rules->count == BE_MAX_GATE_RULES)
        return be_fail_usage(error, "there are more than %d rules (the limit)", BE_MAX_GATE_RULES);
    if (!BE_RESERVE(rules->rules, rules->capacity, rules->count + 1))
        return be_fail_memory(error);
    rules->rules[rules->count++] = rule;
    return true;
}

static bool fail_syntax(const be_rule_syntax *syntax, boxeval_error *error) {
    return be_fail_usage(error, "write it as in %s", syntax->example);
}

static bool add_codes(be_gate_rules *rules, be_gate_rule rule, char *list, const be_rule_syntax *syntax,
                      boxeval_error *error) {
    for (char *code; (code = be_split_field(&list, ','));) {
        rule.name = be_trim(code);
        if (!(*rule.name ? append_rule(rules, rule, error) : fail_syntax(syntax, error)))
            return false;
    }
    return true;
}

static bool is_allowed(const be_gate_rules *rules, const char *code) {
    for (size_t i = 0; i < rules->allowed_count; i++)
        if (strcmp(rules->allowed_codes[i], code) == 0)
            return true;
    return false;
}

bool be_allow_note_codes(be_gate_rules *rules, const char *value, boxeval_error *error) {
    char *list = be_arena_copy_string(&rules->arena, value, strlen(value));
    if (!list)
        return be_fail_memory(error);
    for (char *item; (item = be_split_field(&list, ','));) {
        const char *code = be_trim(item);
        if (!be_check_note_code(code, error))
            return false;
        if (is_allowed(rules, code))
            continue;
        if (!BE_RESERVE(rules->allowed_codes, rules->allowed_capacity, rules->allowed_count + 1))
            return be_fail_memory(error);
        rules->allowed_codes[rules->allowed_count++] = code;
    }
    return true;
}

bool be_check_note_code(const char *code, boxeval_error *error) {
    return be_is_note_code(code) ||
           be_fail_usage(error,
                         "no note has the code \"%.60s\"; a note's code, such as score-floor, is in "
                         "brackets after it",
                         code);
}

bool be_has_note_rule(const be_gate_rules *rules, const char *code) {
    for (size_t i = 0; i < rules->count; i++)
        if (rules->rules[i].kind == BE_RULE_NOTE && strcmp(rules->rules[i].name, code) == 0)
            return true;
    return false;
}

bool be_is_blocking_note(const be_gate_rules *rules, const char *code) {
    return be_note_infos[be_find_note_code(code)].level == BE_NOTE_INVALIDATING && !is_allowed(rules, code);
}

bool be_check_limit(const be_gate_rule *rule, boxeval_error *error) {
    const bool is_upper_bound =
        rule->kind == BE_RULE_DROP || (rule->kind == BE_RULE_MAX && !rule->metric.higher_is_better);
    if (rule->limit < 0)
        return be_fail_usage(error, "the limit cannot be negative");
    if (!rule->metric.is_fraction || rule->limit < 1 || (rule->limit == 1 && !is_upper_bound))
        return true;
    return be_fail_usage(error, "%.60s lies in 0..1%s; write %.15g%% as %.15g", rule->name,
                         is_upper_bound ? ", so this rule could never fail" : "", rule->limit,
                         rule->limit / 100);
}

static bool read_limit(be_gate_rule *rule, const char *text, const be_rule_syntax *syntax,
                       boxeval_error *error) {
    const size_t length = strlen(text);
    if (be_parse_double(text, length, &rule->limit))
        return true;
    if (length && text[length - 1] == '%' && be_parse_double(text, length - 1, &rule->limit))
        return be_fail_usage(error, "limits are absolute, not in percent; write %.15g", rule->limit / 100);
    return be_fail_usage(error, "\"%.40s\" is not a number; write it as in %s", text, syntax->example);
}

/* The last colon that is not inside a metric's name, as that of mAP@0.5:0.95 is. NULL if there is none. */
static char *find_class_separator(char *text) {
    for (size_t i = strlen(text); i--;)
        if (text[i] == ':' && !strspn(&text[i + 1], "0123456789."))
            return &text[i];
    return NULL;
}

/* [[CLASS:]METRIC=]LIMIT, split from the right, since only a class name may contain a colon or an equals
 * sign.
 */
static bool read_metric_rule(be_gate_rule *rule, char *text, const be_rule_syntax *syntax,
                             boxeval_error *error) {
    char *equals = strrchr(text, '=');
    rule->name = be_get_class_metric_name(BE_CLASS_MAP);
    if (equals) {
        *equals = '\0';
        char *colon = find_class_separator(text);
        if (colon) {
            *colon = '\0';
            *(rule->is_per_slice ? &rule->slice_name : &rule->class_name) = text;
        }
        char *name = be_trim(colon ? colon + 1 : text);
        for (char *dash = name; (dash = strchr(dash, '-'));
             dash++) /* image-fpr, as in --target; but mAP50-95 */
            *dash = dash[1] >= '0' && dash[1] <= '9' ? '-' : '_';
        rule->name = name;
        rule->iou_type = be_parse_type_prefix(&rule->name);
    }
    if ((!equals && rule->kind != BE_RULE_DROP) || !*rule->name || (rule->slice_name && !*rule->slice_name) ||
        (rule->class_name && (rule->every_class || !*rule->class_name)))
        return fail_syntax(syntax, error);
    rule->metric = *be_get_metric_info(rule->name);
    if (rule->metric.is_threshold &&
        (rule->kind == BE_RULE_DROP || rule->class_name || rule->every_class || rule->is_per_slice))
        return be_fail_usage(error, "the confidence takes only an overall --min or --max");
    return read_limit(rule, equals ? equals + 1 : text, syntax, error);
}

bool be_add_gate_rule(be_gate_rules *rules, const char *option_name, const be_rule_syntax *syntax,
                      const char *value, boxeval_error *error) {
    const size_t length = strlen(value);
    be_gate_rule rule = {.kind = syntax->kind,
                         .option = option_name,
                         .value = be_arena_copy_string(&rules->arena, value, length),
                         .every_class = syntax->every_class,
                         .is_per_slice = syntax->is_per_slice};
    char *value_copy = be_arena_copy_string(&rules->arena, value, length);
    if (!rule.value || !value_copy)
        return be_fail_memory(error);
    if (rule.kind == BE_RULE_NOTE)
        return add_codes(rules, rule, value_copy, syntax, error);
    return read_metric_rule(&rule, value_copy, syntax, error) && append_rule(rules, rule, error);
}

void be_gate_rules_free(be_gate_rules *rules) {
    free(rules->rules);
    free((void *)rules->allowed_codes);
    be_arena_free(&rules->arena);
}

void be_add_rule_types(be_iou_types *types, const be_gate_rules *rules, bool drops_only) {
    for (size_t i = 0; i < rules->count; i++)
        if (rules->rules[i].iou_type && (!drops_only || rules->rules[i].kind == BE_RULE_DROP))
            be_add_iou_type(types, rules->rules[i].iou_type);
}

be_gate_requirements be_get_gate_requirements(const be_gate_rules *rules) {
    return be_get_type_requirements(rules, NULL);
}

be_gate_requirements be_get_type_requirements(const be_gate_rules *rules, const be_iou_type *iou_type) {
    be_gate_requirements needs = {};
    for (size_t i = 0; i < rules->count; i++) {
        const be_gate_rule *rule = &rules->rules[i];
        if (iou_type && rule->iou_type && rule->iou_type != iou_type)
            continue;
        needs.confidence |= be_depends_on_confidence(&rule->metric);
        needs.slices |= rule->is_per_slice;
        const bool is_full = rule->kind != BE_RULE_NOTE &&
                             !be_is_always_saved(rule->name, rule->class_name || rule->every_class);
        needs.full_metrics |= is_full;
        if (rule->kind != BE_RULE_DROP)
            continue;
        needs.baseline_slices |= rule->is_per_slice;
        needs.baseline = true;
        needs.full_baseline |= is_full;
        needs.baseline_at_confidence |= be_depends_on_confidence(&rule->metric);
    }
    return needs;
}
