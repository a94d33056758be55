#include "base/parallel.h"

#include <stdatomic.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/thread_pool.h"

#define ADDRESS_SPACE_PER_THREAD ((uint64_t)256 << 20) /* glibc's per-thread heap takes a quarter */

unsigned be_count_available_cores(void) {
    const unsigned core_count = be_os_count_cores();
    return BE_MIN(core_count, BE_MAX_THREADS);
}

unsigned be_limit_threads_by_rlimit(unsigned threads) {
    const uint64_t max_threads = be_os_get_address_space_limit() / ADDRESS_SPACE_PER_THREAD;
    return (unsigned)BE_MIN(threads, BE_MAX(max_threads, 1));
}

typedef struct task_queue {
    be_task *run;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} task_queue;

static void run_tasks(void *argument, unsigned worker_index) {
    task_queue *queue = argument;
    for (size_t task; !queue->failed && (task = queue->next++) < queue->count;)
        if (!queue->run(queue->context, task, worker_index))
            queue->failed = true;
}

bool be_parallel_for(unsigned threads, size_t count, be_task *run, void *context) {
    task_queue queue = {.run = run, .context = context, .count = count};
    be_run_workers((unsigned)BE_MIN(threads, count), run_tasks, &queue);
    return !queue.failed;
}

#define MAX_SLOTS ((size_t)BE_MAX_THREADS * BE_SLOTS_PER_THREAD)

typedef enum slot_state {
    SLOT_FREE,
    SLOT_BUSY,
    SLOT_PREPARED,
} slot_state;

typedef struct pipeline_state {
    const be_pipeline *pipeline;
    be_monitor monitor; /* signaled when a slot is freed */
    size_t count, started, committed;
    bool stopped;
    slot_state slot_states[MAX_SLOTS];
    unsigned item_slots[MAX_SLOTS]; /* indexed by item modulo MAX_SLOTS */
} pipeline_state;

/* Both hold the lock on entry and on return. */
static void prepare_next(pipeline_state *state, unsigned slot, unsigned worker_index) {
    const size_t item = state->started++;
    state->item_slots[item % MAX_SLOTS] = slot;
    state->slot_states[slot] = SLOT_BUSY;
    be_os_unlock_monitor(&state->monitor);
    state->pipeline->prepare(state->pipeline->context, item, slot, worker_index);
    be_os_lock_monitor(&state->monitor);
    state->slot_states[slot] = SLOT_PREPARED;
}

static bool are_slots_free(const pipeline_state *state, unsigned worker_index) {
    for (unsigned slot = worker_index * BE_SLOTS_PER_THREAD; slot < (worker_index + 1) * BE_SLOTS_PER_THREAD;
         slot++)
        if (state->slot_states[slot] != SLOT_FREE)
            return false;
    return true;
}

static void run_idle_work(pipeline_state *state) {
    if (!state->pipeline->on_idle)
        return;
    be_os_unlock_monitor(&state->monitor);
    state->pipeline->on_idle(state->pipeline->context);
    be_os_lock_monitor(&state->monitor);
}

static void wait_for_commit(pipeline_state *state) {
    const size_t committed = state->committed;
    run_idle_work(state);
    if (state->committed == committed)
        be_os_wait_monitor(&state->monitor);
}

static void commit_oldest(pipeline_state *state, unsigned slot, unsigned worker_index) {
    const size_t item = state->committed;
    state->slot_states[slot] = SLOT_BUSY;
    be_os_unlock_monitor(&state->monitor);
    const bool should_continue = state->pipeline->commit(state->pipeline->context, item, slot, worker_index);
    be_os_lock_monitor(&state->monitor);
    state->slot_states[slot] = SLOT_FREE;
    state->committed++;
    state->stopped = !should_continue;
    be_os_broadcast_monitor(&state->monitor);
    if (are_slots_free(state, worker_index))
        run_idle_work(state);
}

static unsigned find_free_slot(const pipeline_state *state, unsigned worker_index) {
    for (unsigned slot = worker_index * BE_SLOTS_PER_THREAD; slot < (worker_index + 1) * BE_SLOTS_PER_THREAD;
         slot++)
        if (state->slot_states[slot] == SLOT_FREE)
            return slot;
    return BE_NONE;
}

/* A worker has its own slots and commits its own items, so that their data stays in one core's cache. It
 * commits another worker's item only if it would otherwise wait. */
static void run_pipeline_worker(void *argument, unsigned worker_index) {
    pipeline_state *state = argument;
    be_os_lock_monitor(&state->monitor);
    while (!state->stopped) {
        const unsigned oldest_slot = state->item_slots[state->committed % MAX_SLOTS];
        const unsigned free_slot =
            state->started < state->count ? find_free_slot(state, worker_index) : BE_NONE;
        if (state->committed < state->started && state->slot_states[oldest_slot] == SLOT_PREPARED &&
            (oldest_slot / BE_SLOTS_PER_THREAD == worker_index || free_slot == BE_NONE))
            commit_oldest(state, oldest_slot, worker_index);
        else if (free_slot != BE_NONE)
            prepare_next(state, free_slot, worker_index);
        else if (state->started < state->count)
            wait_for_commit(state);
        else
            break;
    }
    be_os_unlock_monitor(&state->monitor);
}

void be_pipeline_run(const be_pipeline *pipeline, unsigned threads, size_t count) {
    pipeline_state state = {.pipeline = pipeline, .count = count};
    be_os_init_monitor(&state.monitor);
    be_run_workers((unsigned)BE_MIN(threads, count), run_pipeline_worker, &state);
    be_os_destroy_monitor(&state.monitor);
}
