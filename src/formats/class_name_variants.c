#include "formats/class_name_variants.h"

#include "base/error.h"
#include "base/unicode.h"

/* Shorter names may be letters or symbols, whose case matters: "a" and "A", "Co" and "CO". */
#define MIN_FOLDED_WIDTH 3

/* The caller frees it. NULL if memory runs out. */
static char *make_key(const char *name) {
    char *trimmed = be_normalize_whitespace(strdup(name));
    if (!trimmed || be_measure_display_width(trimmed) < MIN_FOLDED_WIDTH)
        return trimmed;
    char *folded = be_fold_class_name(trimmed);
    /* "Co." must not merge with "co". */
    const bool is_short = folded && be_measure_display_width(folded) < MIN_FOLDED_WIDTH;
    free(is_short ? folded : trimmed);
    return is_short ? trimmed : folded;
}

bool be_merges_case_variants(const be_dataset *dataset) {
    return dataset->instances.is_ground_truth && dataset->class_id_kind == BE_CLASS_ID_NONE &&
           !dataset->classes_declared;
}

uint32_t be_intern_class_spelling(be_intern *keys, const char *name) {
    char *key = make_key(name);
    const uint32_t index = key ? be_intern_add(keys, key, strlen(key)) : BE_NONE;
    free(key);
    return index;
}

/* Assigns each class a group, numbered in order of first appearance. Returns the group count, or 0 if memory
 * runs out. */
static size_t group_classes(const be_dataset *ground_truth, uint32_t *groups) {
    be_intern keys = {};
    bool ok = true;
    for (size_t i = 0; ok && i < ground_truth->class_count; i++)
        ok = (groups[i] = be_intern_class_spelling(&keys, ground_truth->classes[i].name)) != BE_NONE;
    const size_t count = ok ? keys.count : 0;
    be_intern_free(&keys);
    return count;
}

static bool merge_groups(be_dataset *ground_truth, const uint32_t *groups, size_t count) {
    size_t *object_counts = be_alloc_zero(ground_truth->class_count, sizeof *object_counts);
    if (!object_counts)
        return false;
    for (size_t row = 0; row < ground_truth->instances.count; row++) {
        object_counts[ground_truth->instances.class_index[row]]++;
        ground_truth->instances.class_index[row] = groups[ground_truth->instances.class_index[row]];
    }
    be_examples merged = {};
    for (size_t i = 0, group_count = 0; i < ground_truth->class_count; i++) {
        const size_t group = groups[i];
        const bool is_new = group == group_count,
                   is_most_frequent = is_new || object_counts[i] > object_counts[group];
        if (!is_new)
            be_examples_add(&merged, ground_truth->classes[is_most_frequent ? group : i].name);
        if (is_most_frequent) {
            ground_truth->classes[group] = ground_truth->classes[i];
            object_counts[group] = object_counts[i];
        }
        group_count += is_new;
    }
    free(object_counts);
    ground_truth->class_count = count;
    be_intern_free(&ground_truth->class_keys);
    be_add_note(&ground_truth->notes, BE_CODE_CLASS_SPELLINGS, merged.count,
                "%zu class name%s (%s) counted under a more frequent spelling that differs only in case, "
                "Unicode normalization, spaces, `_`, `-` or a final period",
                merged.count, be_pluralize(merged.count), merged.text);
    return true;
}

bool be_merge_case_variants(be_dataset *ground_truth, boxeval_error *error) {
    if (!be_merges_case_variants(ground_truth) || ground_truth->class_count < 2)
        return true;
    uint32_t *groups = be_alloc(ground_truth->class_count, sizeof *groups);
    const size_t count = groups ? group_classes(ground_truth, groups) : 0;
    const bool ok =
        count && (count == ground_truth->class_count || merge_groups(ground_truth, groups, count));
    free(groups);
    return ok || be_fail_memory(error);
}
