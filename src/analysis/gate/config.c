#include "analysis/gate/config.h"

#include <string.h>

#include "analysis/gate/rules_file.h"
#include "analysis/gate/saved_report.h"
#include "base/error.h"
#include "base/number.h"

typedef struct gate_option gate_option;
typedef bool option_setter(be_gate_config *config, const gate_option *option, const char *value,
                           boxeval_error *error);

struct gate_option {
    boxeval_option_info info;
    option_setter *set;
    be_rule_syntax syntax; /* for add_rule */
    bool is_scalar;        /* a second value replaces the first */
};

static option_setter add_rule, set_min_objects, allow_codes, read_rules, read_baseline, add_shard,
    set_significant;

#define RULE_INFO(name, value, help) .info = {name, value, help, NULL, BOXEVAL_OPTION_GATE_RULES, false}

/* Help, the manual page, completions and the keys of a rules file follow from these rows. */
// clang-format off
static const gate_option gate_options[] = {
    {RULE_INFO("min", "METRIC=VALUE", "a minimum, such as mAP50=0.6, segm.mAP=0.3 or, for one class, person:recall=0.9"),
     .set = add_rule, .syntax = {BE_RULE_MIN, false, "mAP50=0.6 or person:recall=0.9", .is_per_slice = false}},
    {RULE_INFO("max", "METRIC=VALUE", "a maximum, such as fppi=0.5"),
     .set = add_rule, .syntax = {BE_RULE_MAX, false, "fppi=0.5 or person:fp=20", .is_per_slice = false}},
    {RULE_INFO("max-drop", "[METRIC=]VALUE", "the maximum regression of a metric from the baseline (default mAP)"),
     .set = add_rule, .syntax = {BE_RULE_DROP, false, "0.005, mAP50=0.01 or person:recall=0.02", .is_per_slice = false}},
    {RULE_INFO("class-min", "METRIC=VALUE", "a minimum for every class"),
     .set = add_rule, .syntax = {BE_RULE_MIN, true, "recall=0.5", .is_per_slice = false}},
    {RULE_INFO("class-max", "METRIC=VALUE", "a maximum for every class"),
     .set = add_rule, .syntax = {BE_RULE_MAX, true, "fppi=0.1", .is_per_slice = false}},
    {RULE_INFO("class-max-drop", "[METRIC=]VALUE", "the maximum regression for every class"),
     .set = add_rule, .syntax = {BE_RULE_DROP, true, "0.03 or recall=0.05", .is_per_slice = false}},
    {RULE_INFO("slice-min", "METRIC=VALUE", "a minimum for every slice, such as mAP=0.4 or, for one slice, fog:mAP=0.3"),
     .set = add_rule, .syntax = {BE_RULE_MIN, false, "mAP=0.4 or fog:recall=0.8", .is_per_slice = true}},
    {RULE_INFO("slice-max", "METRIC=VALUE", "a maximum for every slice, or for one"),
     .set = add_rule, .syntax = {BE_RULE_MAX, false, "fppi=0.5 or night:fp=20", .is_per_slice = true}},
    {RULE_INFO("slice-max-drop", "[METRIC=]VALUE", "the maximum regression for every slice, or for one"),
     .set = add_rule, .syntax = {BE_RULE_DROP, false, "0.02, recall=0.05 or fog:mAP=0.01", .is_per_slice = true}},
    {RULE_INFO("min-objects", "N", "a rule for every class or slice skips those with fewer objects (default 10)"),
     .set = set_min_objects, .is_scalar = true},
    {RULE_INFO("fail-on", "CODE", "fail on a note, such as score-floor"),
     .set = add_rule, .syntax = {BE_RULE_NOTE, false, "score-floor", .is_per_slice = false}},
    {RULE_INFO("allow", "CODE", "accept a note that fails the gate by default, such as no-overlap"),
     .set = allow_codes},
    {.info = {"rules", "FILE", "rules in JSON", NULL, BOXEVAL_OPTION_GATE_RULES, true},
     .set = read_rules},

    {.info = {"baseline", "FILE", "a report of `boxeval eval --json`; its settings are the defaults of this run",
              NULL, BOXEVAL_OPTION_GATE_BASELINE, true},
     .set = read_baseline},
    {.info = {"baseline-predictions", "PRED", "the baseline model's predictions; repeat for each shard",
              NULL, BOXEVAL_OPTION_GATE_BASELINE, true},
     .set = add_shard},
    {.info = {"significant", NULL, "with --baseline-predictions, fail only on a statistically significant drop",
              NULL, BOXEVAL_OPTION_GATE_BASELINE, false},
     .set = set_significant, .is_scalar = true},
};
// clang-format on

const boxeval_option_info *be_get_gate_option(size_t index) {
    return index < BE_COUNT(gate_options) ? &gate_options[index].info : NULL;
}

/* A rules file cannot name further files. NULL after an error. */
static const gate_option *find_option(const char *name, bool allows_files, boxeval_error *error) {
    for (size_t i = 0; i < BE_COUNT(gate_options); i++)
        if (strcmp(name, gate_options[i].info.name) == 0 &&
            (allows_files || !gate_options[i].info.may_name_file))
            return &gate_options[i];
    char keys[256];
    size_t length = 0;
    for (size_t i = 0; i < BE_COUNT(gate_options) && length < sizeof keys; i++)
        if (!gate_options[i].info.may_name_file)
            length += be_format(keys + length, sizeof keys - length, "%s%s", length ? ", " : "",
                                gate_options[i].info.name);
    for (char *dash = keys; (dash = strchr(dash, '-'));)
        *dash = '_';
    (void)be_fail_usage(error, "\"%.60s\" is not a kind of rule; choose from %s", name, keys);
    return NULL;
}

static bool apply_option(be_gate_config *config, const gate_option *option, const char *value,
                         boxeval_error *error) {
    const char *name = option->info.name;
    if (!option->info.may_name_file)
        return option->set(config, option, value, error) || be_fail_at(error, "--%s %.120s", name, value);
    return *value ? option->set(config, option, value, error)
                  : be_fail_usage(error, "--%s needs the name of a file", name);
}

bool be_set_gate_option(be_gate_config *config, const char *name, const char *value, boxeval_error *error) {
    const gate_option *option = find_option(name, true, error);
    return option && apply_option(config, option, value, error);
}

void be_gate_config_free(be_gate_config *config) {
    be_gate_rules_free(&config->rules);
    be_baseline_free(&config->baseline);
    free((void *)config->shards);
}

static bool add_rule(be_gate_config *config, const gate_option *option, const char *value,
                     boxeval_error *error) {
    return be_add_gate_rule(&config->rules, option->info.name, &option->syntax, value, error);
}

static bool set_min_objects(be_gate_config *config, const gate_option *, const char *value,
                            boxeval_error *error) {
    int64_t count;
    if (!be_parse_integer(value, 1, BE_MAX_BOXES, &count))
        return be_fail_usage(error, "expected a positive integer");
    config->rules.min_objects = (uint32_t)count;
    return true;
}

static bool allow_codes(be_gate_config *config, const gate_option *, const char *value,
                        boxeval_error *error) {
    return be_allow_note_codes(&config->rules, value, error);
}

static bool set_significant(be_gate_config *config, const gate_option *, const char *value,
                            boxeval_error *error) {
    return be_parse_flag_option(NULL, &config->rules.significant, value, error);
}

static bool add_shard(be_gate_config *config, const gate_option *, const char *path, boxeval_error *error) {
    const char *copy = be_arena_copy_string(&config->rules.arena, path, strlen(path));
    if (!copy || !BE_RESERVE(config->shards, config->shard_capacity, config->shard_count + 1))
        return be_fail_memory(error);
    config->shards[config->shard_count++] = copy;
    return true;
}

static bool read_baseline(be_gate_config *config, const gate_option *, const char *path,
                          boxeval_error *error) {
    if (config->baseline.name)
        return be_fail_usage(error, "--baseline is given twice; a check has one baseline");
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    be_baseline_free(&config->baseline); /* the partial result of a failed read */
    const bool ok = be_read_baseline(&config->baseline, &source, error);
    be_source_close(&source);
    return ok;
}

typedef struct rules_file_reader {
    be_gate_config *config;
    const char *file_name;
    bool is_set[BE_COUNT(gate_options)];
} rules_file_reader;

static bool set_from_file(void *context, const char *name, const char *value, boxeval_error *error) {
    rules_file_reader *reader = context;
    const gate_option *option = find_option(name, false, error);
    if (!option)
        return false;
    if (option->is_scalar && reader->is_set[option - gate_options])
        return be_fail_usage(error, "\"%s\" is given twice; keep one", name);
    reader->is_set[option - gate_options] = true;
    be_gate_rules *rules = &reader->config->rules;
    const size_t previous_count = rules->count;
    const bool ok = apply_option(reader->config, option, value, error);
    for (size_t i = previous_count; i < rules->count; i++)
        rules->rules[i].file = reader->file_name;
    return ok;
}

static bool read_rules(be_gate_config *config, const gate_option *, const char *path, boxeval_error *error) {
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    const size_t previous_count = config->rules.count;
    rules_file_reader reader = {
        .config = config,
        .file_name = be_arena_copy_string(&config->rules.arena, source.name, strlen(source.name))};
    const bool ok = (reader.file_name || be_fail_memory(error)) &&
                    be_read_rules_file(&source, set_from_file, &reader, error) &&
                    (config->rules.count > previous_count ||
                     be_fail_usage(error, "%s contains no rule; write one as in {\"min\": {\"mAP50\": 0.6}}",
                                   source.name));
    be_source_close(&source);
    return ok;
}
