/*
 * Linked over the program with --wrap, this makes every timed pass keep the CPU busy for a tenth longer. It
 * is the planted slowdown of scripts/check-statistics, and leaves no hook in the real program.
 */
#include "measure/clock.h"
#include "measure/timer.h"

#define EXTRA_SHARE 0.1

typedef void passes_fn(struct thread_pool *pool, const struct timed_job *job, uint64_t duration_ns,
                       struct sample *sample);
passes_fn real_passes_time __asm__("__real_passes_time");
passes_fn slowed_passes_time __asm__("__wrap_passes_time");

struct slowed_job {
    const struct timed_job *job;
    double clock_ns;
};

static void reset(void *context, unsigned thread)
{
    const struct timed_job *job = ((const struct slowed_job *)context)->job;

    if (job->reset != NULL)
        job->reset(job->context, thread);
}

static uint64_t pass(void *context, unsigned thread, unsigned batch)
{
    const struct slowed_job *slowed = context;
    const uint64_t start = clock_now_ns();
    const uint64_t operations = slowed->job->pass(slowed->job->context, thread, batch);
    const double work_ns = (double)(clock_now_ns() - start) - slowed->clock_ns;

    /* The readings here are part of the tenth: one whole, and on average half of the last. */
    while ((double)(clock_now_ns() - start) < work_ns * (1 + EXTRA_SHARE) - 1.5 * slowed->clock_ns)
        continue;
    return operations;
}

void slowed_passes_time(struct thread_pool *pool, const struct timed_job *job, uint64_t duration_ns,
                        struct sample *sample)
{
    struct slowed_job slowed = {job, clock_quality().cost_ns};

    real_passes_time(pool, &(struct timed_job){&slowed, reset, pass}, duration_ns, sample);
}
