/* Worker threads that last for one call of the library. A new thread often starts on a busy core, and takes
 * milliseconds to be moved to an idle one. */
#ifndef BE_BASE_THREAD_POOL_H
#define BE_BASE_THREAD_POOL_H

#include "base/limits.h"
#include "base/os.h"

/* It takes work until none is left to start, so that a worker which is not yet running may be omitted. */
typedef void be_worker_function(void *argument, unsigned worker_index);

typedef struct be_pool_worker {
    struct be_thread_pool *pool;
    be_thread thread;
} be_pool_worker;

typedef struct be_thread_pool {
    be_monitor monitor; /* signaled when `job_number` increases, and when `running_count` becomes 0 */
    be_worker_function *function;
    void *argument;
    unsigned thread_count, requested_count; /* both include the calling thread */
    unsigned job_number, running_count;
    bool is_closed;
    be_pool_worker workers[BE_MAX_THREADS];
} be_thread_pool;

void be_open_thread_pool(be_thread_pool *pool);
void be_close_thread_pool(be_thread_pool *pool);

/* Until the end of the block, this thread's parallel calls share their workers. May be nested. */
#define BE_REUSE_THREADS()                                                                                   \
    [[gnu::cleanup(be_close_thread_pool)]] be_thread_pool scoped_pool;                                       \
    be_open_thread_pool(&scoped_pool)

/* Hides the delay of starting `count` - 1 threads behind serial work. Does nothing without an open pool. */
void be_start_workers(unsigned count);

/* Runs `function` on this thread as worker 0, and on up to `count` - 1 others. */
void be_run_workers(unsigned count, be_worker_function *function, void *argument);

#endif
