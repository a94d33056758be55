/* The user's own class map: a table of two columns, a JSON object, or a JSON list by index. */
#include <errno.h>

#include "base/os.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/json/document.h"
#include "formats/tables/table.h"
#include "join/class_mapper.h"

typedef struct entry_list {
    be_arena *arena;
    be_intern sources;
    be_lookup folded_sources;
    const char **targets; /* "" drops the class */
    size_t capacity;
    uint64_t hash; /* independent of the entries' order */
} entry_list;

/* Spreadsheets and pandas write the id 3 as 3.0. */
static const char *normalize_id(be_arena *arena, const char *text) {
    double value;
    if (!strpbrk(text, ".eE") || !be_parse_double(text, strlen(text), &value) || value != trunc(value) ||
        fabs(value) > 1e15)
        return text;
    char digits[24];
    const char *copy = be_arena_copy_string(arena, digits, be_format(digits, sizeof digits, "%.0f", value));
    return copy ? copy : text;
}

static bool add_entry(entry_list *list, const char *source, const char *target, boxeval_error *error) {
    if (!*source)
        return be_fail(error, "the predicted class is missing; complete or remove the entry");
    if (!be_is_utf8(source, strlen(source)) || !be_is_utf8(target, strlen(target)))
        return be_fail(error, "a class name is not UTF-8 text; save the file as UTF-8");
    source = normalize_id(list->arena, source);
    const size_t entry_count = list->sources.count;
    const uint32_t index = be_intern_add(&list->sources, source, strlen(source));
    if (index == BE_NONE || !BE_RESERVE(list->targets, list->capacity, entry_count + 1))
        return be_fail_memory(error);
    if (index < entry_count)
        return strcmp(list->targets[index], target) == 0 ||
               be_fail(error, "\"%s\" is mapped to both \"%s\" and \"%s\"; keep one", source,
                       list->targets[index], target);
    if (entry_count == BE_MAX_CLASSES)
        return be_fail(error, "more than %d classes, which is the limit", BE_MAX_CLASSES);
    char *folded = be_fold_class_name(source);
    list->folded_sources.failed |= !folded;
    be_lookup_add(&list->folded_sources, folded, index);
    free(folded);
    list->targets[index] = be_arena_copy_string(list->arena, target, strlen(target));
    list->hash += be_mix_bits(be_mix_bits(be_hash(source, strlen(source))) + be_hash(target, strlen(target)));
    return list->targets[index] || be_fail_memory(error);
}

static bool add_json_entry(entry_list *list, const cJSON *item, size_t item_index, boxeval_error *error) {
    char index[24], id[32];
    be_format(index, sizeof index, "%zu", item_index);
    be_format(id, sizeof id, "%.17g", item->valuedouble);
    const char *source = item->string ? item->string : index;
    if (cJSON_IsString(item) || cJSON_IsNumber(item) || cJSON_IsNull(item))
        return add_entry(list, source,
                         cJSON_IsString(item)   ? item->valuestring
                         : cJSON_IsNumber(item) ? id
                                                : "",
                         error);
    return be_fail(error, "\"%s\" must map to a class name, a class id or null", source);
}

static bool read_json(entry_list *list, const be_source *source, const be_window *text,
                      boxeval_error *error) {
    cJSON *document = be_parse_json(
        source, text, "not valid JSON; write the class map as {\"predicted class\": \"true class\"}", error);
    if (!document)
        return false;
    bool ok = true;
    size_t index = 0;
    for (const cJSON *item = document->child; ok && item; item = item->next)
        ok = add_json_entry(list, item, index++, error) || be_fail_at(error, "%s", source->name);
    cJSON_Delete(document);
    return ok;
}

static bool read_table(entry_list *list, const be_source *source, boxeval_error *error) {
    static const char *const names[] = {"predicted|prediction|pred|from|old",
                                        "truth|ground_truth|gt|true|to|new", NULL};
    be_table table;
    bool ok = be_table_open(&table, source, names, error);
    size_t from = ok ? be_table_find_column(&table, names[0]) : 0,
           to = ok ? be_table_find_column(&table, names[1]) : 0;
    if (from == BE_NO_COLUMN || to == BE_NO_COLUMN) {
        from = 0;
        to = 1;
        ok = table.width == 2 ||
             be_fail(error, "%s: a class map has two columns: the predicted class, then the ground truth's",
                     source->name);
    }
    while (ok && be_table_next(&table, error))
        ok = add_entry(list, be_table_get_cell(&table, from).text, be_table_get_cell(&table, to).text,
                       error) ||
             be_table_fail(&table, error);
    ok = ok && !table.failed;
    be_table_close(&table);
    return ok;
}

static bool read_entries(entry_list *list, const char *path, const be_stream *streams, boxeval_error *error) {
    if (be_os_get_file_type(path) == BE_FILE_UNKNOWN && errno == ENOENT)
        return be_fail_usage(
            error,
            "--class-map %s: there is no such file, and the numberings are id, index0, index1, "
            "id+1, id-1, coco91 and names",
            path);
    be_source source;
    if (!be_open_cached(&source, streams, path, error))
        return false;
    be_window text = {};
    bool ok = (source.size <= BE_MAX_DOCUMENT_BYTES ||
               be_fail(error, "%s: this is not a class map: it is over %u MiB, which is the limit",
                       source.name, BE_MAX_DOCUMENT_BYTES >> 20)) &&
              be_window_load(&text, &source, 0, SIZE_MAX, error);
    if (ok) {
        const char first = text.bytes[strspn(text.bytes, " \t\r\n")];
        const bool is_json = first == '{' || first == '[' || be_path_has_extension(path, ".json");
        ok = is_json ? read_json(list, &source, &text, error) : read_table(list, &source, error);
    }
    be_window_free(&text);
    be_source_close(&source);
    return ok;
}

static const char *find_target(const entry_list *list, const be_class *predicted) {
    const char *const keys[] = {predicted->name, predicted->id};
    for (size_t i = 0; i < BE_COUNT(keys); i++) {
        const char *key = keys[i] ? normalize_id(list->arena, keys[i]) : NULL;
        const uint32_t index = key ? be_intern_find(&list->sources, key, strlen(key)) : BE_NONE;
        if (index != BE_NONE && list->targets)
            return list->targets[index];
    }
    return NULL;
}

/* The target of the only entry that differs from `name` as be_fold_class_name allows, or NULL. */
static const char *find_folded_target(entry_list *list, const char *name) {
    char *folded = be_fold_class_name(name);
    list->folded_sources.failed |= !folded;
    const uint32_t index = be_lookup_find(&list->folded_sources, folded);
    free(folded);
    return be_is_valid_index(index) && list->targets ? list->targets[index] : NULL;
}

static bool apply_entries(be_class_mapper *mapper, entry_list *list, const char *path, be_class_map *map) {
    const be_join_context *join = mapper->join;
    be_examples dropped = {};
    for (size_t i = 0; i < join->predictions->class_count; i++) {
        const char *target = find_target(list, &join->predictions->classes[i]);
        if (!target && map->targets[i] == BE_NONE && join->predictions->classes[i].name)
            target = find_folded_target(list, join->predictions->classes[i].name);
        if (!target || !join->is_class_used[i])
            continue;
        if (!*target)
            be_examples_add(&dropped, be_get_class_label(&join->predictions->classes[i]));
        if (be_find_class_name(&mapper->finder, target) == BE_NONE)
            target = normalize_id(list->arena, target);
        const bool is_id = be_is_digits(target) && join->gt->dataset->class_id_kind != BE_CLASS_ID_NONE;
        be_set_class_target(mapper, map, i,
                            *target ? be_find_class(&mapper->finder, target) : BE_CLASS_DROPPED,
                            is_id ? (be_class){.id = target} : (be_class){.name = target});
        if (map->targets[i] == BE_NONE && !join->options->ignore_unknown &&
            !be_are_classes_ignored(join->options))
            return be_fail(join->error,
                           "%s: the ground truth has no class with the name or id \"%s\"; correct the entry, "
                           "or leave its value empty to drop those predictions",
                           path, target);
    }
    be_add_note(&join->eval_set->notes, BE_CODE_CLASSES_MAPPED_OUT, dropped.count,
                "the class map has an empty target for %s, so those predictions were dropped", dropped.text);
    return true;
}

/* Ids that both inputs share keep their meaning where the file has no entry, unless the boxes contradict
 * that: then the file is an incomplete renumbering, and they stay unknown. */
static bool keep_shared_ids(be_class_mapper *mapper, const entry_list *list, be_class_map *map) {
    const be_dataset *predictions = mapper->join->predictions;
    if (!be_are_ids_shared(&mapper->evidence))
        return true;
    if (!be_gather_class_evidence(mapper))
        return false;
    const be_class_map *by_id = &mapper->evidence.maps[BE_MAPPING_ID];
    const be_class_pairs *all_pairs = mapper->evidence.pairs;
    be_class_pairs pairs = {};
    for (size_t i = 0; i < all_pairs->count; i++)
        if (!find_target(list, &predictions->classes[all_pairs->items[i].predicted]))
            be_add_class_pair(&pairs, all_pairs->items[i]);
    if (be_measure_agreement(&pairs, by_id).mismapped_count)
        return true;
    for (size_t i = 0; i < predictions->class_count; i++)
        if (map->targets[i] == BE_NONE && by_id->targets[i] != BE_NONE && !predictions->classes[i].name &&
            !find_target(list, &predictions->classes[i]))
            be_set_class_target(mapper, map, i, by_id->targets[i], by_id->new_classes[i]);
    return true;
}

/* A class that the file does not list is mapped by its name, or else by its id. */
bool be_read_class_map(be_class_mapper *mapper, const char *path, be_class_map *map) {
    be_join_context *join = mapper->join;
    entry_list list = {.arena = &join->eval_set->arena};
    const bool ok = read_entries(&list, path, join->options->streams, join->error) &&
                    be_build_class_map(mapper, BE_MAPPING_NAMES, map) &&
                    keep_shared_ids(mapper, &list, map) && apply_entries(mapper, &list, path, map);
    char name[32];
    const size_t length = be_format(name, sizeof name, "file:%016llx", (unsigned long long)list.hash);
    map->name = be_arena_copy_string(list.arena, name, length);
    const bool has_failed = list.arena->failed || list.folded_sources.failed;
    be_intern_free(&list.sources);
    be_lookup_free(&list.folded_sources);
    free(list.targets);
    return ok && (!has_failed || be_fail_memory(join->error));
}
