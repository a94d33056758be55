#include "formats/coco/id_check.h"

#include "base/intern.h"
#include "base/sort.h"

#define MAX_INTEGER_DIGITS 18

static uint64_t encode_id(be_json_value id) {
    const uint64_t word = be_load_word(id.bytes);
    if (be_count_leading_digits(word) == id.length)
        return be_parse_digits(word, (unsigned)id.length);
    be_json_text text;
    be_json_to_text(id, &text);
    if (!text.length || text.length > MAX_INTEGER_DIGITS || strspn(text.bytes, "0123456789") < text.length ||
        (text.bytes[0] == '0' && text.length > 1))
        return be_hash(text.bytes, text.length) | UINT64_C(1) << 63;
    return strtoull(text.bytes, NULL, 10);
}

bool be_coco_id_check_add(be_coco_id_check *check, be_json_value id, bool area_is_nan) {
    check->nan_area_count += area_is_nan;
    if (!id.length)
        return true;
    if (!BE_RESERVE(check->ids, check->capacity, check->count + 1))
        return false;
    check->ids[check->count++] = encode_id(id);
    return true;
}

bool be_coco_id_check_add_batch(be_coco_id_check *check, const be_json_batch *batch, unsigned field) {
    if (!BE_RESERVE(check->ids, check->capacity, check->count + batch->count))
        return false;
    const be_json_column *column = batch->fields[field];
    uint64_t *ids = check->ids + check->count;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (BE_LIKELY(column->words[i])) {
            *ids++ = be_parse_digits(column->words[i], (unsigned)(column->ends[i] - column->starts[i]));
            continue;
        }
        const be_json_value id = be_json_get_batch_field(batch, field, i);
        if (id.length)
            *ids++ = encode_id(id);
    }
    check->count = (size_t)(ids - check->ids);
    return true;
}

static void remove_consecutive_ids(be_coco_id_check *check) {
    if (check->has_gap || !check->count)
        return;
    check->first_id = check->consecutive_count ? check->first_id : check->ids[0];
    uint64_t differences = 0;
    for (uint64_t i = 0, first = check->first_id + check->consecutive_count; i < check->count; i++)
        differences |= check->ids[i] ^ (first + i);
    check->has_gap = differences;
    if (!differences) {
        check->consecutive_count += check->count;
        check->count = 0;
    }
}

static uint64_t get_id(const be_coco_id_check *check, size_t index) {
    return index < check->consecutive_count ? check->first_id + index
                                            : check->ids[index - check->consecutive_count];
}

bool be_coco_id_check_append(be_coco_id_check *check, const be_coco_id_check *other) {
    if (!BE_RESERVE(check->ids, check->capacity, check->count + other->count))
        return false;
    if (other->count)
        memcpy(check->ids + check->count, other->ids, other->count * sizeof *other->ids);
    check->count += other->count;
    check->nan_area_count += other->nan_area_count;
    remove_consecutive_ids(check);
    return true;
}

static bool find_duplicates(const be_coco_id_check *check, be_examples *duplicates) {
    const size_t count = check->consecutive_count + check->count;
    be_sort_item *sorted = be_alloc(count, 2 * sizeof *sorted);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (be_sort_item){.key = get_id(check, i), .index = (uint32_t)i};
    be_sort(sorted, sorted + count, count);
    for (size_t i = 1; i < count; i++)
        if (sorted[i].key == sorted[i - 1].key) {
            char location[48];
            be_format(location, sizeof location, "record %u after %u", sorted[i].index + 1,
                      sorted[i - 1].index + 1);
            be_examples_add(duplicates, location);
        }
    free(sorted);
    return true;
}

bool be_coco_id_check_report(const be_coco_id_check *check, be_notes *notes) {
    size_t zero_count = check->consecutive_count && !check->first_id;
    be_examples duplicates = {};
    bool ascending = true;
    for (size_t i = check->consecutive_count; i < check->consecutive_count + check->count; i++) {
        zero_count += get_id(check, i) == 0;
        ascending &= !i || get_id(check, i - 1) < get_id(check, i);
    }
    if (!ascending && !find_duplicates(check, &duplicates))
        return false;
    be_add_note(
        notes, BE_CODE_ANNOTATION_ID_ZERO, zero_count,
        "%zu annotation%s the id 0. Annotation ids are not used here; pycocotools would differ, since it "
        "counts a match with id 0 as a false positive",
        zero_count, zero_count == 1 ? " has" : "s have");
    be_add_note(notes, BE_CODE_ANNOTATION_IDS_REPEATED, duplicates.count,
                "%zu annotation%s an earlier id (%s). Every one is kept; pycocotools would differ, since it "
                "replaces them with the last record of that id",
                duplicates.count, duplicates.count == 1 ? " repeats" : "s repeat", duplicates.text);
    be_add_note(
        notes, BE_CODE_AREA_NAN, check->nan_area_count,
        "%zu annotation%s an area of NaN. Width times height is used; pycocotools would differ, since it "
        "counts such an object in every area range",
        check->nan_area_count, check->nan_area_count == 1 ? " has" : "s have");
    return true;
}
