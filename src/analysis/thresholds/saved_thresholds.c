#include "analysis/thresholds/saved_thresholds.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "formats/json/document.h"

/* A number is converted to its decimal text. */
static const char *copy_member_text(be_arena *arena, const cJSON *object, const char *key) {
    const be_decimal digits = be_format_double(be_json_get_number_member(object, key));
    const char *text = cJSON_IsNumber(be_json_get_member(object, key))
                           ? digits.text
                           : be_json_get_string_member(object, key);
    return text ? be_arena_copy_string(arena, text, strlen(text)) : NULL;
}

static bool read_class(be_saved_thresholds *saved, const cJSON *record, uint32_t index,
                       boxeval_error *error) {
    const char *name = be_json_get_string_member(record, "name");
    const double confidence = be_json_get_number_member(record, "confidence");
    if (!name || (isnan(confidence) && !cJSON_IsNull(be_json_get_member(record, "confidence"))))
        return be_fail(error, "class %u needs a \"name\" and a number as its \"confidence\"", index + 1);
    const size_t previous_count = saved->names.count;
    const uint32_t name_index = be_intern_add(&saved->names, name, strlen(name));
    if (name_index == BE_NONE)
        return be_fail_memory(error);
    saved->classes[index] =
        (be_saved_class){copy_member_text(&saved->arena, record, "id"), confidence,
                         name_index < previous_count ? saved->last_class_by_name[name_index] : BE_NONE};
    saved->last_class_by_name[name_index] = index;
    int duplicate_count = 0;
    for (; index != BE_NONE; index = saved->classes[index].previous_duplicate)
        duplicate_count++;
    return duplicate_count <= BE_MAX_DUPLICATE_NAMES ||
           be_fail(error, "more than %d classes (the limit) are named \"%.60s\"; give them unique names",
                   BE_MAX_DUPLICATE_NAMES, name);
}

static bool read_classes(be_saved_thresholds *saved, const cJSON *list, boxeval_error *error) {
    const size_t count = (size_t)cJSON_GetArraySize(list);
    if (!cJSON_IsArray(list) || count > BE_MAX_CLASSES)
        return be_fail(error, "\"classes\" must be a list of at most %d items; regenerate the thresholds",
                       BE_MAX_CLASSES);
    saved->classes = be_arena_alloc(&saved->arena, count, sizeof *saved->classes);
    saved->last_class_by_name = be_arena_alloc(&saved->arena, count, sizeof *saved->last_class_by_name);
    uint32_t index = 0;
    for (const cJSON *record = list->child; record && !saved->arena.failed; record = record->next)
        if (!read_class(saved, record, index++, error))
            return false;
    return !saved->arena.failed || be_fail_memory(error);
}

static bool read_nms_and_merges(be_saved_thresholds *saved, const cJSON *settings, boxeval_error *error) {
    const cJSON *nms = be_json_get_member(settings, "nms"), *merges = be_json_get_member(settings, "merge");
    if (nms && !cJSON_IsNull(nms) &&
        !((saved->nms_iou = cJSON_GetNumberValue(nms)) > 0 && saved->nms_iou <= 1))
        return be_fail(error, "\"nms\" must be null, or above 0 and up to 1; regenerate the thresholds");
    if (!merges || cJSON_IsNull(merges))
        return true;
    saved->merges = be_arena_alloc(&saved->arena, (size_t)cJSON_GetArraySize(merges), sizeof *saved->merges);
    bool is_valid = cJSON_IsArray(merges);
    for (const cJSON *item = merges->child; is_valid && item && !saved->arena.failed; item = item->next)
        if ((is_valid = cJSON_IsString(item)))
            saved->merges[saved->merge_count++] =
                be_arena_copy_string(&saved->arena, item->valuestring, strlen(item->valuestring));
    return is_valid ||
           be_fail(error, "\"merge\" must be null or a list of strings; regenerate the thresholds");
}

static bool read_section(be_saved_thresholds *saved, const cJSON *root, const cJSON *section,
                         boxeval_error *error) {
    saved->confidence = be_json_get_number_member(be_json_get_member(section, "metrics"), "confidence");
    if (isnan(saved->confidence))
        return be_fail(error, "\"metrics\" has no numeric \"confidence\"; choose the thresholds on a "
                              "split that has predictions");
    const cJSON *objective = be_json_get_member(root, "goal");
    saved->protocol = copy_member_text(&saved->arena, root, "protocol");
    saved->rule_set = copy_member_text(&saved->arena, root, "rule_set");
    saved->fingerprint = copy_member_text(&saved->arena, be_json_get_member(root, "inputs"), "fingerprint");
    saved->iou = be_json_get_number_member(be_json_get_member(root, "settings"), "operating_iou");
    saved->objective_name = copy_member_text(&saved->arena, objective, "aim");
    saved->bound = be_json_get_number_member(objective, "bound");
    saved->beta = be_json_get_number_member(objective, "beta");
    saved->fp_cost = be_json_get_number_member(objective, "fp_cost");
    saved->fn_cost = be_json_get_number_member(objective, "fn_cost");
    return read_nms_and_merges(saved, be_json_get_member(root, "settings"), error) &&
           read_classes(saved, be_json_get_member(section, "classes"), error);
}

static bool add_section(be_thresholds_file *file, const char *path, const char *type_name, const cJSON *root,
                        const cJSON *section, boxeval_error *error) {
    const be_iou_type *iou_type = type_name ? be_find_iou_type(type_name) : NULL;
    if (!iou_type || be_has_iou_type(&file->types, iou_type))
        return be_fail(error, "an IoU type is missing, repeated or from a later release; upgrade, or "
                              "regenerate the thresholds");
    be_saved_thresholds *saved = &file->sections[file->types.count];
    be_add_iou_type(&file->types, iou_type);
    saved->path = path;
    return read_section(saved, root, section, error) ||
           (section != root && be_fail_at(error, "iou_types.%s", iou_type->name));
}

static bool read_document(be_thresholds_file *file, const char *path, const cJSON *root,
                          boxeval_error *error) {
    const char *format = be_json_get_string_member(root, "format");
    if (!format || strcmp(format, BE_THRESHOLDS_FORMAT) != 0)
        return be_fail(error,
                       "not a thresholds file; write one with `boxeval thresholds GT PRED --json FILE`");
    const double version = be_json_get_number_member(root, "version");
    if (version > BE_THRESHOLDS_VERSION)
        return be_fail(error, "written by a later release of boxeval; upgrade, or regenerate the thresholds");
    bool ok = add_section(file, path,
                          version > 1 ? be_json_get_string_member(root, "iou_type") : be_bbox_iou_type.name,
                          root, root, error);
    const cJSON *further_types = be_json_get_member(root, "iou_types");
    for (const cJSON *section = further_types ? further_types->child : NULL; ok && section;
         section = section->next)
        ok = add_section(file, path, section->string, root, section, error);
    return ok;
}

bool be_read_thresholds_file(be_thresholds_file *file, const be_source *source, boxeval_error *error) {
    *file = (be_thresholds_file){};
    cJSON *root = be_json_read_document(source, "a thresholds file", error);
    const bool ok =
        root && (read_document(file, source->name, root, error) || be_fail_at(error, "%s", source->name));
    cJSON_Delete(root);
    return ok;
}

void be_thresholds_file_free(be_thresholds_file *file) {
    for (size_t i = 0; i < file->types.count; i++) {
        be_intern_free(&file->sections[i].names);
        be_arena_free(&file->sections[i].arena);
    }
}

const be_saved_class *be_find_saved_class(const be_saved_thresholds *saved, const char *name,
                                          const char *id) {
    const uint32_t name_index = be_intern_find(&saved->names, name, strlen(name));
    if (name_index == BE_NONE)
        return NULL;
    const be_saved_class *last = &saved->classes[saved->last_class_by_name[name_index]];
    if (last->previous_duplicate == BE_NONE)
        return last;
    uint32_t index = saved->last_class_by_name[name_index];
    while (id && index != BE_NONE) {
        if (saved->classes[index].id && strcmp(saved->classes[index].id, id) == 0)
            return &saved->classes[index];
        index = saved->classes[index].previous_duplicate;
    }
    return NULL;
}
