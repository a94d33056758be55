#include <criterion/criterion.h>
#include <sched.h>

#include "base/parallel.h"
#include "support/test_utils.h"

#define MAX_TEST_THREADS 9

typedef struct commit_log {
    size_t slot_items[MAX_TEST_THREADS * BE_SLOTS_PER_THREAD];
    size_t committed, last_item;
    bool in_order;
} commit_log;

static void prepare_item(void *context, size_t item, unsigned slot, unsigned) {
    ((commit_log *)context)->slot_items[slot] = item;
    if (be_mix_bits(item) % 64 == 0)
        sched_yield();
}

static bool commit_item(void *context, size_t item, unsigned slot, unsigned) {
    commit_log *history = context;
    history->in_order &= item == history->committed++ && history->slot_items[slot] == item;
    return item != history->last_item;
}

Test(parallel, a_pipeline_commits_in_order_until_a_commit_returns_false) {
    uint64_t seed = 1;
    for (int iteration = 0; iteration < 60; iteration++) {
        const size_t count = generate_random_index(&seed, iteration % 2 ? 4 : 1500);
        commit_log history = {.last_item = generate_random_index(&seed, 2 * count + 1), .in_order = true};
        be_pipeline_run(&(be_pipeline){prepare_item, commit_item, &history, NULL},
                        1 + iteration % MAX_TEST_THREADS, count);
        cr_assert(history.in_order);
        cr_assert_eq(history.committed, BE_MIN(count, history.last_item + 1));
    }
}
