#include <criterion/criterion.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/thread_pool.h"

constexpr unsigned MAX_WORKERS = 5;

typedef struct rendezvous {
    unsigned count;
    bool nests;
    atomic_uint arrived_count;
    unsigned job_counts[MAX_WORKERS]; /* of each worker's thread, since that started */
} rendezvous;

static thread_local unsigned job_count;

/* Returns only once all workers have started, so that none is omitted. */
static void wait_for_all_workers(void *argument, unsigned worker_index) {
    rendezvous *job = argument;
    job->job_counts[worker_index] = ++job_count;
    job->arrived_count++;
    while (job->arrived_count < job->count)
        sched_yield();
    if (job->nests)
        be_run_workers(2, wait_for_all_workers, &(rendezvous){.count = 2});
}

static rendezvous run_job(unsigned count, bool nests) {
    rendezvous job = {.count = count, .nests = nests};
    be_run_workers(count, wait_for_all_workers, &job);
    cr_assert_eq(job.arrived_count, count);
    return job;
}

Test(thread_pool, workers_last_until_the_end_of_the_outermost_block) {
    {
        BE_REUSE_THREADS();
        cr_assert_eq(run_job(3, false).job_counts[2], 1);
        cr_assert_eq(run_job(2, false).job_counts[1], 2);
        const rendezvous job = run_job(4, false);
        cr_assert_arr_eq(job.job_counts + 1, ((unsigned[]){3, 2, 1}), 3 * sizeof(unsigned));
    }
    cr_assert_eq(run_job(2, false).job_counts[1], 1);
    cr_assert_eq(run_job(2, false).job_counts[1], 1);
}

Test(thread_pool, a_worker_can_run_workers_of_its_own) {
    BE_REUSE_THREADS();
    /* Each job counts twice: a worker is also worker 0 of its nested call. */
    for (unsigned i = 0; i < 20; i++)
        cr_assert_eq(run_job(MAX_WORKERS, true).job_counts[MAX_WORKERS - 1], 2 * i + 1);
}
