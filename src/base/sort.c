/* An MSD radix sort over the actual range of the keys. Scores have few distinct exponents and many ties, so
 * one pass leaves few buckets unsorted. */
#include "base/sort.h"

#include "base/memory.h"

#define MAX_INSERTION_ITEMS 24
#define MAX_DIGIT_BITS 11

/* Moves items[index] into the sorted items before it. */
BE_INLINE void insert_item(be_sort_item *items, size_t index) {
    const be_sort_item item = items[index];
    for (; index && items[index - 1].key > item.key; index--)
        items[index] = items[index - 1];
    items[index] = item;
}

/* The first index after `index` whose key is below the one before it, or `count`. */
BE_INLINE size_t find_descent(const be_sort_item *items, size_t index, size_t count) {
    const be_sort_item *item = items + index + 1, *end = items + count;
    while (item < end && item[-1].key <= item->key)
        item++;
    return (size_t)(item - items);
}

static int get_bit_length(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

/* Each level sorts by at least five bits of the key. */
static void radix_sort(be_sort_item *items, be_sort_item *scratch, size_t count) {
    uint64_t min_key = UINT64_MAX, max_key = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = items[i];
        min_key = BE_MIN(min_key, items[i].key);
        max_key = BE_MAX(max_key, items[i].key);
    }
    if (min_key == max_key)
        return;
    const int digit_bits = BE_MIN(get_bit_length(count), MAX_DIGIT_BITS);
    const int shift = BE_MAX(get_bit_length(max_key - min_key) - digit_bits, 0);
    const size_t bucket_count = ((max_key - min_key) >> shift) + 1;

    uint32_t offsets[1 << MAX_DIGIT_BITS];
    memset(offsets, 0, bucket_count * sizeof *offsets);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        offsets[(scratch[i].key - min_key) >> shift]++;
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t digit = 0; digit < bucket_count; digit++) {
        const uint32_t size = offsets[digit];
        offsets[digit] = total;
        total += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        items[offsets[(scratch[i].key - min_key) >> shift]++] = scratch[i];
    /* Only a bucket with a descending pair of keys needs more work. */
    for (size_t i = find_descent(items, 0, count); i < count; i = find_descent(items, i, count)) {
        const size_t digit = (items[i].key - min_key) >> shift, start = digit ? offsets[digit - 1] : 0;
        if (offsets[digit] - start <= MAX_INSERTION_ITEMS) {
            insert_item(items, i);
        } else {
            radix_sort(items + start, scratch, offsets[digit] - start);
            i = offsets[digit] - 1;
        }
    }
}

void be_sort(be_sort_item *items, be_sort_item *scratch, size_t count) {
    if (count > MAX_INSERTION_ITEMS) {
        radix_sort(items, scratch, count);
        return;
    }
    for (size_t i = 1; i < count; i++)
        if (items[i - 1].key > items[i].key)
            insert_item(items, i);
}
