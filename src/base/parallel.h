/* Running tasks on several threads. The calling thread is worker 0, so a thread that fails to
 * start only makes the run slower. */
#ifndef BE_BASE_PARALLEL_H
#define BE_BASE_PARALLEL_H

#include <stddef.h>

#define BE_CACHE_LINE 64 /* bytes; used to avoid false sharing */

/* The cores that this process may use. */
unsigned be_count_available_cores(void);
/* Reduces `threads` so that the address space limit (`ulimit -v`) leaves memory for data. */
unsigned be_limit_threads_by_rlimit(unsigned threads);

/* `worker` is below `threads`, and unique among concurrent tasks: index scratch space by it. */
typedef bool be_task(void *context, size_t task, unsigned worker);

/* Runs tasks 0 to count - 1, starting them in order. A task that returns false stops the rest from starting,
 * and makes the result false. */
bool be_parallel_for(unsigned threads, size_t count, be_task *run, void *context);

/* Work that is prepared in parallel and committed in order, one item at a time. An item keeps its slot from
 * `prepare` to the end of `commit`. A commit that returns false is the last. */
typedef struct be_pipeline {
    void (*prepare)(void *context, size_t item, unsigned slot, unsigned worker);
    bool (*commit)(void *context, size_t item, unsigned slot, unsigned worker);
    void *context;
    /* May be NULL. Background work, called when a thread has no item in its slots, or would wait. */
    void (*on_idle)(void *context);
} be_pipeline;

#define BE_SLOTS_PER_THREAD 2

/* Slots are below threads * BE_SLOTS_PER_THREAD. */
void be_pipeline_run(const be_pipeline *pipeline, unsigned threads, size_t count);

/* The first index of chunk `chunk` when `total` items are split into `chunk_count` near-equal chunks. */
static inline size_t be_get_chunk_start(size_t total, size_t chunk_count, size_t chunk) {
    return total / chunk_count * chunk + total % chunk_count * chunk / chunk_count;
}

#endif
