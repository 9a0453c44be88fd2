/* Threads that do a job together. Memory that a job allocates is local to its thread. */
#pragma once

#include <stdbool.h>

#define LINUX_CPUS_MAX 8192

/* Threads are numbered from 0. */
typedef void thread_job_fn(void *context, unsigned thread);

struct thread_pool {
    unsigned size;
    bool oversubscribed; /* some threads share a CPU, so waiting must yield */

    /* Starts the job on every thread at once, and returns when all have finished. */
    void (*run)(struct thread_pool *pool, thread_job_fn *job, void *context);
};

static inline void pool_run_on_caller(struct thread_pool *pool, thread_job_fn *job, void *context)
{
    (void)pool;
    job(context, 0);
}

/* The calling thread alone, wherever it is pinned. A server backend uses this. */
static inline struct thread_pool pool_of_caller(void)
{
    return (struct thread_pool){.size = 1, .run = pool_run_on_caller};
}
