#include "analysis/gate/saved_report.h"

#include <string.h>

#include "analysis/gate/saved_slices.h"
#include "base/error.h"
#include "formats/json/document.h"

/* The readers below also return false if the arena fails. */
static bool fail_invalid_key(const be_baseline *baseline, const char *key, boxeval_error *error) {
    if (baseline->arena.failed)
        return be_fail_memory(error);
    return be_fail(error, "%s: the report's \"%.80s\" is missing or invalid; " BE_REGENERATE_ADVICE,
                   baseline->name, key);
}

/* `string` may be NULL. */
static const char *copy_string(be_arena *arena, const char *string) {
    return string ? be_arena_copy_string(arena, string, strlen(string)) : NULL;
}

static bool read_string(be_arena *arena, const cJSON *parent, const char *key, const char **string) {
    *string = copy_string(arena, be_json_get_string_member(parent, key));
    return *string != NULL;
}

static bool read_count(const cJSON *parent, const char *key, double *count) {
    *count = be_json_get_number_member(parent, key);
    return *count >= 0 && *count <= BE_MAX_BOXES && *count == floor(*count);
}

static bool contains_string(const cJSON *list, const char *string) {
    for (const cJSON *item = list->child; item; item = item->next)
        if (cJSON_IsString(item) && strcmp(item->valuestring, string) == 0)
            return true;
    return false;
}

static bool read_number(const cJSON *item, const be_value_format *format, double *number) {
    const bool is_infinite = format->infinity_text && cJSON_IsNull(item);
    *number = is_infinite ? INFINITY : cJSON_GetNumberValue(item);
    return is_infinite || isfinite(*number);
}

static bool read_numbers(be_option_value *value, const cJSON *item, size_t item_count,
                         const be_value_format *format, be_arena *arena) {
    value->count = format->has_pairs ? 2 * item_count : item_count;
    double *numbers = be_arena_alloc(arena, value->count, sizeof *numbers);
    value->numbers = numbers;
    const bool has_names = format->has_pairs && cJSON_GetArraySize(item) == 3;
    const char **names = has_names ? be_arena_alloc(arena, item_count, sizeof *names) : NULL;
    value->strings = names;
    bool ok = !arena->failed;
    for (size_t i = 0; ok && i < item_count; i++, item = item->next)
        ok = format->has_pairs
                 ? cJSON_IsArray(item) && cJSON_GetArraySize(item) == 2 + has_names &&
                       read_number(item->child, format, &numbers[2 * i]) &&
                       read_number(item->child->next, format, &numbers[2 * i + 1]) &&
                       (!names ||
                        (names[i] = copy_string(arena, cJSON_GetStringValue(item->child->next->next))))
                 : read_number(item, format, &numbers[i]);
    return ok;
}

static bool read_strings(be_option_value *value, const cJSON *item, size_t item_count, be_arena *arena) {
    const char **strings = be_arena_alloc(arena, item_count, sizeof *strings);
    value->count = item_count;
    value->strings = strings;
    bool ok = strings != NULL;
    for (size_t i = 0; ok && i < item_count; i++, item = item->next)
        ok = (strings[i] = copy_string(arena, cJSON_GetStringValue(item))) != NULL;
    return ok;
}

static bool read_value(be_option_value *value, const cJSON *json, const be_value_format *format,
                       be_arena *arena) {
    if (format->item_type == BE_ITEM_BOOL) {
        value->count = cJSON_IsTrue(json) ? 1 : 0;
        return cJSON_IsBool(json);
    }
    if (!json || (format->separator && !(cJSON_IsArray(json) && json->child)))
        return false;
    const cJSON *first = format->separator ? json->child : json;
    const size_t count = format->separator ? (size_t)cJSON_GetArraySize(json) : 1;
    return format->item_type == BE_ITEM_NUMBER ? read_numbers(value, first, count, format, arena)
                                               : read_strings(value, first, count, arena);
}

static bool read_option(be_option_value *value, const be_option *option, const cJSON *json,
                        const cJSON *explicit_keys, be_arena *arena) {
    if ((!json || cJSON_IsNull(json)) && option->is_optional)
        return true;
    if (cJSON_IsNull(json))
        return !option->has_default && option->type != BE_VALUE_PROTOCOL;
    if (!read_value(value, json, &be_value_formats[option->type], arena))
        return false;
    value->is_explicit =
        option->has_default ? contains_string(explicit_keys, option->key) : value->count != 0;
    value->text = be_format_option_value(option->type, value, arena);
    return !value->count || (value->text && *value->text);
}

static bool read_options(be_baseline *baseline, const cJSON *document, boxeval_error *error) {
    const cJSON *settings = be_json_get_member(document, "settings"),
                *explicit_keys = be_json_get_member(settings, "chosen");
    if (!cJSON_IsArray(explicit_keys))
        return fail_invalid_key(baseline, "settings", error);
    baseline->options.rule_set =
        copy_string(&baseline->arena, be_json_get_string_member(document, "rule_set"));
    for (size_t i = 0; i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        if (!option->key)
            continue;
        const cJSON *json =
            be_json_get_member(option->type == BE_VALUE_PROTOCOL ? document : settings, option->key);
        if (!read_option(&baseline->options.values[i], option, json, explicit_keys, &baseline->arena))
            return fail_invalid_key(baseline, option->key, error);
    }
    return true;
}

static bool read_inputs(be_baseline *baseline, const cJSON *inputs) {
    be_saved_options *saved = &baseline->options;
    be_arena *arena = &baseline->arena;
    const cJSON *sizes_known = be_json_get_member(inputs, "sizes_known");
    saved->sizes_known = cJSON_IsTrue(sizes_known);
    return read_count(inputs, "images", &saved->image_count) &&
           read_count(inputs, "objects", &saved->object_count) &&
           read_count(inputs, "predictions", &saved->prediction_count) && cJSON_IsBool(sizes_known) &&
           read_string(arena, inputs, "fingerprint", &saved->fingerprint) &&
           (read_string(arena, inputs, "size_fingerprint", &saved->size_fingerprint) ||
            cJSON_IsNull(be_json_get_member(inputs, "size_fingerprint"))) &&
           (read_string(arena, inputs, "shape_fingerprint", &saved->shape_fingerprint) ||
            be_is_bbox_alone(&baseline->types)) &&
           read_string(arena, inputs, "ground_truth_format", &saved->gt_format) &&
           read_string(arena, inputs, "prediction_format", &saved->prediction_format);
}

/* An invalid value is an error only once a rule reads it. */
static bool read_metrics(be_saved_metrics *metrics, const cJSON *object, be_arena *arena) {
    if (!cJSON_IsObject(object))
        return false;
    metrics->items = be_arena_alloc(arena, (size_t)cJSON_GetArraySize(object), sizeof *metrics->items);
    for (const cJSON *item = object->child; metrics->items && item; item = item->next) {
        const double value = cJSON_IsNumber(item) ? item->valuedouble : cJSON_IsNull(item) ? NAN : INFINITY;
        metrics->items[metrics->count++] = (be_saved_metric){copy_string(arena, item->string), value};
    }
    return !arena->failed;
}

static bool read_overall_metrics(be_baseline *baseline, const cJSON *object) {
    baseline->confidence = be_json_get_number_member(object, "confidence");
    return (!isnan(baseline->confidence) || cJSON_IsNull(be_json_get_member(object, "confidence"))) &&
           read_metrics(&baseline->metrics, object, &baseline->arena);
}

static bool read_classes(be_baseline *baseline, const cJSON *list) {
    if (!cJSON_IsArray(list))
        return false;
    be_arena *arena = &baseline->arena;
    baseline->classes =
        be_arena_alloc_zero(arena, (size_t)cJSON_GetArraySize(list), sizeof *baseline->classes);
    bool ok = baseline->classes != NULL;
    for (const cJSON *record = list->child; ok && record; record = record->next) {
        be_baseline_class *saved = &baseline->classes[baseline->class_count++];
        ok = read_string(arena, record, "name", &saved->name) &&
             read_count(record, "objects", &saved->object_count) &&
             read_metrics(&saved->metrics, record, arena);
    }
    return ok;
}

static bool read_notes(be_baseline *baseline, const cJSON *list) {
    if (!cJSON_IsArray(list))
        return false;
    for (const cJSON *note = list->child; note; note = note->next) {
        const char *code = be_json_get_string_member(note, "code");
        if (code)
            baseline->has_note[be_find_note_code(code)] = true;
    }
    return true;
}

static bool check_format(const be_baseline *baseline, const cJSON *document, boxeval_error *error) {
    const char *format = be_json_get_string_member(document, "format");
    if (!format)
        return be_fail(error, "%s: this is not a report of `boxeval eval`; " BE_REGENERATE_ADVICE,
                       baseline->name);
    if (strcmp(format, BE_REPORT_FORMAT) != 0)
        return be_fail(error,
                       "%s: this is a \"%.60s\" file, not a report of `boxeval eval`; " BE_REGENERATE_ADVICE,
                       baseline->name, format);
    double version;
    if (!read_count(document, "version", &version) || version < 1)
        return fail_invalid_key(baseline, "version", error);
    return version <= BE_REPORT_VERSION ||
           be_fail(
               error,
               "%s: a later release of boxeval wrote this report (format version %.0f; this release reads up "
               "to %d); upgrade boxeval, or " BE_REGENERATE_ADVICE,
               baseline->name, version, BE_REPORT_VERSION);
}

/* A report of release 0.1.0 lists none. */
static bool read_iou_types(be_baseline *baseline, boxeval_error *error) {
    const be_option_value *names = be_get_saved_option(&baseline->options, "iou-type");
    for (size_t i = 0; i < names->count; i++) {
        const be_iou_type *iou_type = be_find_iou_type(names->strings[i]);
        if (!iou_type || be_has_iou_type(&baseline->types, iou_type))
            return be_fail(error,
                           "%s: the report's IoU type \"%.40s\" is unknown or repeated; upgrade boxeval, "
                           "or " BE_REGENERATE_ADVICE,
                           baseline->name, names->strings[i]);
        be_add_iou_type(&baseline->types, iou_type);
    }
    if (!names->count)
        be_add_iou_type(&baseline->types, &be_bbox_iou_type);
    return true;
}

static bool read_results(be_baseline *baseline, const cJSON *section, boxeval_error *error) {
    baseline->slices = be_read_saved_slices(section, &baseline->arena);
    return (read_classes(baseline, be_json_get_member(section, "classes")) ||
            fail_invalid_key(baseline, "classes", error)) &&
           (read_overall_metrics(baseline, be_json_get_member(section, "metrics")) ||
            fail_invalid_key(baseline, "metrics", error));
}

/* A section that the settings do not list would escape the drop rules. */
static bool read_further_types(be_baseline *baseline, const cJSON *sections, boxeval_error *error) {
    if (!be_add_further_baselines(baseline) ||
        (size_t)cJSON_GetArraySize(sections) != baseline->types.count - 1)
        return fail_invalid_key(baseline, "iou_types", error);
    for (size_t i = 1; i < baseline->types.count; i++) {
        const char *name = baseline->types.items[i]->name;
        if (!read_results(&baseline->further_types[i - 1], be_json_get_member(sections, name), error))
            return be_fail_at(error, "IoU type %s", name);
    }
    return true;
}

static bool read_report(be_baseline *baseline, const cJSON *document, boxeval_error *error) {
    return check_format(baseline, document, error) && read_options(baseline, document, error) &&
           read_iou_types(baseline, error) &&
           (read_inputs(baseline, be_json_get_member(document, "inputs")) ||
            fail_invalid_key(baseline, "inputs", error)) &&
           read_results(baseline, document, error) &&
           read_further_types(baseline, be_json_get_member(document, "iou_types"), error) &&
           (read_notes(baseline, be_json_get_member(document, "notes")) ||
            fail_invalid_key(baseline, "notes", error));
}

bool be_read_baseline(be_baseline *baseline, const be_source *source, boxeval_error *error) {
    *baseline = (be_baseline){};
    cJSON *document = be_json_read_document(
        source, "a report of `boxeval eval --json` (predictions go in --baseline-predictions)", error);
    if (!document)
        return false;
    baseline->name = copy_string(&baseline->arena, source->name);
    const bool ok = baseline->name && read_report(baseline, document, error);
    cJSON_Delete(document);
    return baseline->arena.failed ? be_fail_memory(error) : ok;
}
