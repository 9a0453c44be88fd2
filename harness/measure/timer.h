/* The timing loop, and samples in which threads work independently. Nothing here allocates. */
#pragma once

#include "base/compiler.h"
#include "measure/counters.h"
#include "measure/thread_pool.h"

#define WARM_UP_PART 8u /* the first eighth of a sample only warms caches and predictors */

/* A pass is the work between two clock readings. */
struct timed_job {
    void *context;
    /* Untimed, before each pass: puts the thread's input in place. May be NULL. */
    void (*reset)(void *context, unsigned thread);
    /*
     * Returns how many operations succeeded. batch, at least 1, is how many to try so that reading the clock
     * costs little. A pass over an input of a fixed size ignores it.
     */
    uint64_t (*pass)(void *context, unsigned thread, unsigned batch);
};

/* One thread's place in a job. */
struct timer {
    struct timed_job job;
    unsigned thread;
    unsigned batch;                  /* start it at 1; the loop adjusts it */
    uint64_t least_busy_ns;          /* the loop goes on until its passes have taken this long */
    const struct counters *counters; /* if set, they run only during passes */
};

struct timer_totals {
    uint64_t passes, operations;
    uint64_t busy_ns;         /* inside the passes, with one clock reading each */
    uint64_t last_start, end; /* the clock readings around the last pass */
    uint64_t last_operations;
};

/* Runs passes until the clock reaches the deadline, and at least one. */
struct timer_totals timer_run(struct timer *timer, uint64_t deadline);

/*
 * Runs passes on every thread for about duration_ns. The clock's own cost is taken off each pass. The warm-up
 * is dropped, unless its one pass used all of the time. Adds hardware counters where there are any.
 */
void passes_time(struct thread_pool *pool, const struct timed_job *job, uint64_t duration_ns,
                 struct sample *sample);

/* The same with any events, or with NULL for none. Thread 0 counts them. */
void passes_count(struct thread_pool *pool, const struct timed_job *job, uint64_t duration_ns,
                  const struct counter_event *events, struct sample *sample);
