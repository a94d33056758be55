#include "join/order.h"

#include "base/number.h"
#include "base/os.h"
#include "base/sort.h"
#include "join/lookup.h"

constexpr uint32_t FRACTION = UINT32_MAX;

typedef struct entry {
    const char *text;
    uint32_t index;
    uint32_t digit_count; /* of an integer id; FRACTION for another number; 0 for text */
} entry;

/* NaN if `id` is not a finite number. */
static double parse_id(const char *id) {
    double value;
    return be_parse_double(id, strlen(id), &value) ? value : NAN;
}

/* Digits in quotes are an integer, unless all ids are quoted. */
static entry make_entry(const char *id, const char *label, bool is_text, bool ids_are_text, size_t index) {
    entry item = {id ? id : label, (uint32_t)index, 0};
    if (id && !ids_are_text && be_is_digits(id + (*id == '-')))
        item.digit_count = (uint32_t)strlen(id);
    else if (id && !is_text && !isnan(parse_id(id)))
        item.digit_count = FRACTION;
    return item;
}

static int compare_integers(const entry *a, const entry *b) {
    const bool is_negative = *a->text == '-';
    if (is_negative != (*b->text == '-'))
        return is_negative ? -1 : 1;
    const int order = a->digit_count == b->digit_count  ? strcmp(a->text, b->text)
                      : a->digit_count < b->digit_count ? -1
                                                        : 1;
    return is_negative ? -order : order;
}

static int compare_numbers(const entry *a, const entry *b) {
    if (a->digit_count != FRACTION && b->digit_count != FRACTION)
        return compare_integers(a, b);
    /* Unlike parse_id, this gives an infinity for an integer that overflows. */
    const double first = be_os_parse_double(a->text), second = be_os_parse_double(b->text);
    return first != second ? (first > second) - (first < second)
                           : (a->digit_count == FRACTION) - (b->digit_count == FRACTION);
}

/* Numbers by value, then text by code point. */
static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (!a->digit_count != !b->digit_count)
        return a->digit_count ? -1 : 1;
    const int order = a->digit_count ? compare_numbers(a, b) : strcmp(a->text, b->text);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Agrees with compare_entries, but may tie where that does not. */
static uint64_t make_sort_key(const entry *item) {
    uint64_t key = 0;
    if (!item->digit_count) {
        memcpy(&key, item->text, strnlen(item->text, sizeof key));
        return UINT64_C(1) << 63 | __builtin_bswap64(key) >> 1;
    }
    if (item->digit_count == FRACTION) {
        const double value = parse_id(item->text);
        return value < 0 ? 0 : value < 1e18 ? (uint64_t)value : INT64_MAX;
    }
    if (*item->text == '-' || item->digit_count > 18)
        return *item->text == '-' ? 0 : INT64_MAX;
    for (const char *digit = item->text; *digit; digit++)
        key = 10 * key + (uint64_t)(*digit - '0');
    return key;
}

/* Ranks `count` entries of `record_count` records, and frees `entries`, which may be NULL. */
static uint32_t *rank_entries(be_arena *arena, entry *entries, size_t count, size_t record_count) {
    uint32_t *ranks = be_new_index_map(arena, record_count);
    be_sort_item *keys = entries && ranks ? be_alloc(2 * count, sizeof *keys) : NULL;
    if (!keys) {
        free(entries);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (be_sort_item){make_sort_key(&entries[i]), i, 0};
    be_sort(keys, keys + count, count);
    static_assert(sizeof(entry) <= sizeof(be_sort_item), "the entries must fit in the sort's scratch half");
    entry *sorted = (entry *)(keys + count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = entries[keys[i].index];
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && keys[end].key == keys[first].key)
            end++;
        if (end - first > 1)
            qsort(sorted + first, end - first, sizeof *sorted, compare_entries);
    }
    for (size_t i = 0; i < count; i++)
        ranks[sorted[i].index] = (uint32_t)i;
    free(keys);
    free(entries);
    return ranks;
}

uint32_t *be_order_images(be_arena *arena, const be_image *images, size_t count, be_order_scope scope) {
    entry *entries = be_alloc(count, sizeof *entries);
    size_t entry_count = 0;
    bool ids_are_text = true;
    for (size_t i = 0; i < count; i++)
        ids_are_text &= !images[i].is_declared || images[i].id_is_text;
    for (size_t i = 0; entries && i < count; i++)
        if (scope == BE_ORDER_ALL || images[i].is_declared)
            entries[entry_count++] =
                make_entry(scope == BE_ORDER_ALL ? NULL : images[i].id, be_get_image_label(&images[i]),
                           images[i].id_is_text, ids_are_text, i);
    return rank_entries(arena, entries, entry_count, count);
}

uint32_t *be_order_classes(be_arena *arena, const be_class *classes, size_t count, be_order_scope scope) {
    entry *entries = be_alloc(count, sizeof *entries);
    size_t entry_count = 0;
    bool ids_are_text = true;
    for (size_t i = 0; i < count; i++)
        ids_are_text &= (scope == BE_ORDER_DECLARED && !classes[i].is_declared) || classes[i].id_is_text;
    for (size_t i = 0; entries && i < count; i++)
        if (scope == BE_ORDER_ALL || classes[i].is_declared)
            entries[entry_count++] =
                make_entry(classes[i].id, classes[i].name, classes[i].id_is_text, ids_are_text, i);
    return rank_entries(arena, entries, entry_count, count);
}
