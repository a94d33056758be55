#include <criterion/criterion.h>

#include "base/memory.h"
#include "base/sort.h"
#include "support/test_utils.h"

static int compare_items(const void *left, const void *right) {
    const be_sort_item *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

/* A key has random digits at several magnitudes, so that buckets of every size are unsorted or tied. */
Test(sort, equals_qsort_by_key_and_original_index) {
    static be_sort_item items[3000], expected[BE_COUNT(items)], scratch[BE_COUNT(items)];
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        const size_t count = seed < 50 ? seed : generate_random_index(&random, BE_COUNT(items));
        const size_t digit_count = 1 + generate_random_index(&random, 60);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t key = 0;
            for (size_t level = 0; level <= seed % 3; level++)
                key |= (uint64_t)generate_random_index(&random, digit_count) << (58 - 29 * level);
            items[i] = expected[i] = (be_sort_item){key, i, ~i};
        }
        qsort(expected, count, sizeof *expected, compare_items);
        be_sort(items, scratch, count);
        cr_assert(!memcmp(items, expected, count * sizeof *items), "seed %d", (int)seed);
    }
}
