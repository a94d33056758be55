#include "base/thread_pool.h"

/* The outermost open pool of this thread, unless it is running a job. */
static thread_local be_thread_pool *idle_pool;

static void run_worker(void *argument) {
    const be_pool_worker *worker = argument;
    be_thread_pool *pool = worker->pool;
    const unsigned index = (unsigned)(worker - pool->workers);
    be_os_lock_monitor(&pool->monitor);
    for (unsigned last_job = 0; !pool->is_closed;) {
        if (last_job == pool->job_number) {
            be_os_wait_monitor(&pool->monitor);
            continue;
        }
        last_job = pool->job_number;
        if (index >= pool->requested_count)
            continue;
        pool->running_count++;
        be_os_unlock_monitor(&pool->monitor);
        pool->function(pool->argument, index);
        be_os_lock_monitor(&pool->monitor);
        if (!--pool->running_count)
            be_os_broadcast_monitor(&pool->monitor);
    }
    be_os_unlock_monitor(&pool->monitor);
}

void be_open_thread_pool(be_thread_pool *pool) {
    if (idle_pool)
        return;
    idle_pool = pool;
    pool->thread_count = 1;
    pool->is_closed = false;
    pool->job_number = pool->running_count = 0;
    be_os_init_monitor(&pool->monitor);
}

static void publish_job(be_thread_pool *pool, unsigned count) {
    be_os_lock_monitor(&pool->monitor);
    pool->requested_count = count;
    pool->is_closed = !count;
    pool->job_number++;
    be_os_broadcast_monitor(&pool->monitor);
    be_os_unlock_monitor(&pool->monitor);
}

void be_close_thread_pool(be_thread_pool *pool) {
    if (idle_pool != pool)
        return;
    idle_pool = NULL;
    publish_job(pool, 0);
    for (unsigned i = 1; i < pool->thread_count; i++)
        be_os_join_thread(&pool->workers[i].thread);
    be_os_destroy_monitor(&pool->monitor);
}

void be_start_workers(unsigned count) {
    for (be_thread_pool *pool = idle_pool; pool && pool->thread_count < count; pool->thread_count++) {
        be_pool_worker *worker = &pool->workers[pool->thread_count];
        *worker = (be_pool_worker){pool, {.run = run_worker, .argument = worker}};
        if (!be_os_start_thread(&worker->thread))
            return;
    }
}

static void finish_job(be_thread_pool *pool) {
    be_os_lock_monitor(&pool->monitor);
    pool->requested_count = 0;
    while (pool->running_count)
        be_os_wait_monitor(&pool->monitor);
    be_os_unlock_monitor(&pool->monitor);
}

void be_run_workers(unsigned count, be_worker_function *function, void *argument) {
    if (count <= 1) {
        function(argument, 0);
        return;
    }
    BE_REUSE_THREADS();
    be_thread_pool *pool = idle_pool;
    pool->function = function;
    pool->argument = argument;
    publish_job(pool, count);
    be_start_workers(count);
    idle_pool = NULL; /* a nested call opens its own */
    function(argument, 0);
    finish_job(pool);
    idle_pool = pool;
}
