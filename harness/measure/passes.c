#include "measure/passes.h"

#include <pthread.h>

#include "base/compiler.h"
#include "measure/clock.h"

#define WARM_UP_PART 8  /* of a sample */
#define COUNTING_PART 4 /* added to a sample where there are counters */
#define LEAST_TICKS 100 /* timed in a sample, so that a coarse clock averages out */

struct timing {
    const struct pass_job *job;
    const struct counter_event *events;
    struct clock_quality clock;
    uint64_t duration_ns;
    struct sample *sample;

    pthread_mutex_t lock; /* over the members' sums */
    double rate;          /* operations a nanosecond */
    double rate_by_wall;  /* each member's rate times how long it took part */
    double cpu_ns;
    uint64_t first_start, last_end;
};

/* Some passes in a row, by one member. */
struct stretch {
    uint64_t passes, operations;
    uint64_t busy_ns; /* inside the passes, with the clock's cost */
    uint64_t end;
};

struct runner {
    const struct pass_job *job;
    unsigned member;
    uint64_t turn;
};

static struct stretch run_until(struct runner *runner, uint64_t deadline, uint64_t least_busy_ns,
                                const struct counters *counters)
{
    const struct pass_job job = *runner->job;
    struct stretch stretch = {0};

    do {
        if (job.reset != NULL)
            job.reset(job.context, runner->member, runner->turn++);
        if (counters != NULL)
            counters_start(counters);
        const uint64_t start = clock_now_ns();

        stretch.operations += job.pass(job.context, runner->member);
        stretch.end = clock_now_ns();
        if (counters != NULL)
            counters_stop(counters);
        stretch.busy_ns += stretch.end - start;
        stretch.passes++;
    } while (stretch.end < deadline || stretch.busy_ns < least_busy_ns);
    return stretch;
}

static uint64_t empty_pass(__attribute__((unused)) void *context, __attribute__((unused)) unsigned member)
{
    return 0;
}

/* Records what was counted over a stretch, less what the same number of empty passes would count. */
static void record_counts(const struct counters *counters, struct stretch stretch, struct sample *sample)
{
    enum {
        EMPTY_PASSES = 4
    };
    struct runner idler = {.job = &(struct pass_job){.pass = empty_pass}};
    uint64_t counts[COUNTERS_MAX], overhead[COUNTERS_MAX];
    const bool whole = counters_take(counters, counts);

    for (unsigned i = 0; i < EMPTY_PASSES; i++)
        run_until(&idler, 0, 0, counters);
    if (!counters_take(counters, overhead) || !whole || stretch.operations == 0)
        return;
    for (unsigned i = 0; i < counters->count; i++) {
        const uint64_t own = counts[i] - min_u64(counts[i], overhead[i] * stretch.passes / EMPTY_PASSES);

        sample_set_metric(sample, counters->names[i], (double)own / (double)stretch.operations);
    }
}

static void add_member(struct timing *timing, struct stretch timed, uint64_t start, double cpu_share)
{
    const double net_ns = (double)timed.busy_ns - timing->clock.cost_ns * (double)timed.passes;
    /* Passes that are lost in the clock's cost keep that cost: too slow is better than infinitely fast. */
    const double busy_ns = net_ns > (double)timed.busy_ns / 4 ? net_ns : (double)timed.busy_ns;
    const double rate = (double)timed.operations / busy_ns;

    pthread_mutex_lock(&timing->lock);
    timing->sample->iterations += timed.operations;
    timing->rate += rate;
    timing->rate_by_wall += rate * (double)(timed.end - start);
    timing->cpu_ns += busy_ns * (cpu_share < 1 ? cpu_share : 1);
    timing->first_start = min_u64(timing->first_start, start);
    timing->last_end = max_u64(timing->last_end, timed.end);
    pthread_mutex_unlock(&timing->lock);
}

/*
 * Starting and stopping counters enters the kernel, which disturbs the next short pass. So they count further
 * passes after the timed ones, unless a single pass fills the sample and cannot notice.
 */
static void time_member(void *context, unsigned member)
{
    struct timing *timing = context;
    struct runner runner = {.job = timing->job, .member = member};
    struct counters opened = {0};
    const bool counts = member == 0 && timing->events != NULL && counters_open(&opened, timing->events);
    const struct counters *counters = counts ? &opened : NULL;
    const uint64_t least_busy_ns = (uint64_t)(timing->clock.tick_ns * LEAST_TICKS);
    const uint64_t cpu_start = clock_thread_ns(), start = clock_now_ns();
    const uint64_t deadline = start + timing->duration_ns;

    struct stretch timed = run_until(&runner, start + timing->duration_ns / WARM_UP_PART, 0, counters);
    struct stretch counted = timed;
    const bool was_warm_up = timed.end < deadline || timed.passes > 1 || timed.busy_ns < least_busy_ns;

    if (was_warm_up)
        timed = run_until(&runner, deadline, least_busy_ns, NULL);
    /* The CPU clock is too dear to read around a pass, so the whole sample's share stands for each. */
    const double cpu_share = (double)(clock_thread_ns() - cpu_start) / (double)(timed.end - start);

    if (was_warm_up && timing->events != NULL) {
        if (counts)
            counters_take(counters, (uint64_t[COUNTERS_MAX]){0});
        counted = run_until(&runner, timed.end + timing->duration_ns / COUNTING_PART, 0, counters);
    }
    if (counts)
        record_counts(counters, counted, timing->sample);
    counters_close(&opened);
    add_member(timing, timed, start, cpu_share);
}

void passes_count(struct team *team, const struct pass_job *job, uint64_t duration_ns,
                  const struct counter_event *events, struct sample *sample)
{
    struct timing timing = {.job = job,
                            .events = events,
                            .clock = clock_quality(),
                            .duration_ns = duration_ns,
                            .sample = sample,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .first_start = UINT64_MAX};

    sample->iterations = 0;
    team->run(team, time_member, &timing);
    if (sample->iterations == 0)
        return;
    /* Members that share a CPU may have run one after another, and then their rates do not add up. */
    const double rate = team->oversubscribed
                            ? timing.rate_by_wall / (double)(timing.last_end - timing.first_start)
                            : timing.rate;

    sample->items_per_second = rate * 1e9;
    sample->real_ns = team->size / rate;
    sample->cpu_ns = timing.cpu_ns / (double)sample->iterations;
}

void passes_time(struct team *team, const struct pass_job *job, uint64_t duration_ns, struct sample *sample)
{
    passes_count(team, job, duration_ns, hardware_events(), sample);
}
