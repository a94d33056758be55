#include "analysis/gate/saved_slices.h"

#include "base/limits.h"
#include "options/slicing.h"

static const char *copy_member(const cJSON *parent, const char *key, be_arena *arena) {
    const char *text = be_json_get_string_member(parent, key);
    return text ? be_arena_copy_string(arena, text, strlen(text)) : NULL;
}

static bool read_slice(be_slice *slice, const cJSON *record, be_arena *arena) {
    static const char *const count_keys[] = {"images", "objects", "tp", "fp", "fn"};
    double counts[BE_COUNT(count_keys)];
    for (size_t i = 0; i < BE_COUNT(count_keys); i++) {
        counts[i] = be_json_get_number_member(record, count_keys[i]);
        if (!(counts[i] >= 0 && counts[i] <= BE_MAX_BOXES))
            return false;
    }
    *slice = (be_slice){.name = copy_member(record, "name", arena),
                        .fingerprint = copy_member(record, "fingerprint", arena),
                        .image_count = (size_t)counts[0],
                        .object_count = (size_t)counts[1],
                        .miss_rate = be_json_get_number_member(record, be_get_miss_rate_name()),
                        .counts = {counts[2], counts[3], counts[4], NAN}};
    if (slice->miss_rate < 0 || slice->miss_rate > 1 + 1e-9)
        return false;
    /* A value that is too low, such as -1 for undefined, would let any model pass. */
    for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++) {
        slice->metrics[i] = be_json_get_number_member(record, be_get_class_metric_name(i));
        if (slice->metrics[i] < 0 || slice->metrics[i] > 1 + 1e-9)
            return false;
    }
    return slice->name || cJSON_IsNull(be_json_get_member(record, "name"));
}

be_slices be_read_saved_slices(const cJSON *section, be_arena *arena) {
    const cJSON *list = be_json_get_member(section, "slices");
    const size_t count = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 0;
    if (!count || count > BE_MAX_SLICES + 1)
        return (be_slices){};
    be_slices slices = {.items = be_arena_alloc(arena, count, sizeof(be_slice)),
                        .source = copy_member(section, "slice_by", arena)};
    /* A check inherits `source`, and a report must not make it open a file. */
    if (!slices.items || (slices.source && be_get_slice_kind(slices.source) == BE_SLICE_TABLE))
        return (be_slices){};
    for (const cJSON *record = list->child; record; record = record->next)
        if (!read_slice(&slices.items[slices.count++], record, arena))
            return (be_slices){};
    qsort(slices.items, count, sizeof(be_slice), be_compare_slices);
    for (size_t i = 1; i < count; i++)
        if (be_compare_slices(&slices.items[i - 1], &slices.items[i]) == 0)
            return (be_slices){};
    return slices;
}
