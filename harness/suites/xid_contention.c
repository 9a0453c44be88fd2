#include "suites/xid_contention.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "lock/spin.h"
#include "measure/clock.h"
#include "measure/counters.h"

#define BATCH_NS 8000u /* between clock readings, which then cost under 1% */
#define LATENCIES_A_BATCH 16u
#define WARM_UP_PART 8u
#define THREADS_A_DURATION 32u /* a queue of many threads needs longer to go round */
#define TIME_SLICES_FACTOR 8u  /* threads that share a CPU meet only when one is preempted */
#define OVERLAP_WANTED 0.75
#define TRIES_FOR_OVERLAP 3u
#define TRIES_FOR_PROGRESS 12u /* the window doubles each time */

/* Latencies are counted in 32 steps to each doubling, up to 2^36 ns. */
#define STEP_BITS 5
#define BUCKETS (32u << STEP_BITS)

struct tally {
    _Alignas(CACHE_ALIGN) double operations; /* inside the window */
    uint64_t first_done;                     /* when its first and last batches inside the window ended */
    uint64_t last_done;
    double cpu_share;
    uint64_t latencies[BUCKETS];
};

struct trial {
    const struct contention_job *job;
    const struct counter_event *events;
    struct sample *sample;
    struct tally *tallies;
    unsigned members;
    bool oversubscribed;
    uint64_t duration_ns;
    _Atomic unsigned arrived;
    _Atomic uint64_t start;
};

struct runner {
    const struct contention_job *job;
    struct tally *tally;
    unsigned member;
    unsigned batch;
};

static unsigned bucket_of(uint64_t ns)
{
    const unsigned shift = 63 - STEP_BITS - (unsigned)__builtin_clzll(ns | 1u << STEP_BITS);

    return (unsigned)min_u64((shift << STEP_BITS) + (ns >> shift), BUCKETS - 1);
}

static double bucket_middle(unsigned bucket)
{
    const unsigned shift = bucket >> STEP_BITS > 0 ? (bucket >> STEP_BITS) - 1 : 0;

    return ldexp(bucket - (shift << STEP_BITS) + 0.5, (int)shift) - 0.5;
}

static void think(uint64_t ns)
{
    for (const uint64_t until = clock_now_ns() + ns; clock_now_ns() < until;)
        continue;
}

static unsigned run_batch(const struct runner *runner, unsigned count)
{
    const struct contention_job *job = runner->job;
    unsigned done = 0;

    if (job->think_ns == 0)
        return job->work(job->context, runner->member, count);
    for (; count > 0; count--) {
        done += job->work(job->context, runner->member, 1);
        think(job->think_ns);
    }
    return done;
}

/* Works from `now` until the window closes. Returns all that it did, warm-up included. */
static uint64_t count_operations(struct runner *runner, uint64_t now, uint64_t opens, uint64_t closes)
{
    struct tally *tally = runner->tally;
    uint64_t total = 0;

    while (now < closes) {
        const uint64_t before = now;
        const unsigned done = run_batch(runner, runner->batch);

        now = clock_now_ns();
        total += done;
        if (now - before < BATCH_NS / 2)
            runner->batch *= 2;
        else if (now - before > BATCH_NS * 2 && runner->batch > 1)
            runner->batch /= 2;
        if (now <= opens)
            continue;
        /* A batch that crosses an edge of the window counts in proportion. */
        const uint64_t inside = min_u64(now, closes) - max_u64(before, opens);

        tally->operations += now == before ? done : done * (double)inside / (double)(now - before);
        tally->first_done = min_u64(tally->first_done, now);
        tally->last_done = now < closes ? now : tally->last_done;
    }
    return total;
}

/* Gaps are random, so as not to fall in step with a lease. A reading stands for its whole gap on average. */
static void sample_latencies(const struct runner *runner, uint64_t until)
{
    const struct contention_job *job = runner->job;
    const unsigned mean_gap = runner->batch / LATENCIES_A_BATCH;
    struct rng rng = {runner->member};
    uint64_t now;

    do {
        run_batch(runner, rng_below(&rng, 2 * mean_gap + 1));
        const uint64_t before = clock_now_ns();
        const unsigned done = job->work(job->context, runner->member, 1);

        now = clock_now_ns();
        runner->tally->latencies[bucket_of(now - before)] += (uint64_t)done * (mean_gap + 1);
        if (job->think_ns != 0)
            think(job->think_ns);
    } while (now < until);
}

static uint64_t start_together(struct trial *trial)
{
    if (atomic_fetch_add(&trial->arrived, 1) + 1 == trial->members)
        store_release(&trial->start, clock_now_ns());
    /* On a CPU of its own, a member that yielded to some other program would miss the start. */
    while (load_acquire(&trial->start) == 0)
        if (trial->oversubscribed)
            sched_yield();
    return load_relaxed(&trial->start);
}

static void record_counts(const struct counters *counters, uint64_t operations, struct sample *sample)
{
    uint64_t counts[COUNTERS_MAX];

    counters_stop(counters);
    if (counters_take(counters, counts) && operations > 0)
        for (unsigned i = 0; i < counters->count; i++)
            sample_set_metric(sample, counters->names[i], (double)counts[i] / (double)operations);
}

static void run_member(void *context, unsigned member)
{
    struct trial *trial = context;
    struct runner runner = {trial->job, &trial->tallies[member], member, 1};
    struct counters counters = {0};
    const bool counts = member == 0 && trial->events != NULL && counters_open(&counters, trial->events);

    *runner.tally = (struct tally){.first_done = UINT64_MAX};
    const uint64_t start = start_together(trial);
    const uint64_t opens = start + trial->duration_ns / WARM_UP_PART;
    const uint64_t closes = opens + trial->duration_ns;
    const uint64_t cpu_start = clock_thread_ns();

    if (counts)
        counters_start(&counters);
    const uint64_t operations = count_operations(&runner, start, opens, closes);

    runner.tally->cpu_share =
        fmin(1, (double)(clock_thread_ns() - cpu_start) / (double)(clock_now_ns() - start));
    if (counts)
        record_counts(&counters, operations, trial->sample);
    sample_latencies(&runner, closes + trial->duration_ns / 2);
    counters_close(&counters);
}

static double operations_of(const struct trial *trial, unsigned first, unsigned past)
{
    double sum = 0;

    for (unsigned i = first; i < past; i++)
        sum += trial->tallies[i].operations;
    return sum;
}

/* From when the last member got going to when the first one fell silent. */
static double overlap_of(const struct trial *trial)
{
    uint64_t from = 0;
    uint64_t to = UINT64_MAX;

    for (unsigned i = 0; i < trial->members; i++) {
        from = max_u64(from, trial->tallies[i].first_done);
        to = min_u64(to, trial->tallies[i].last_done);
    }
    return to > from ? (double)(to - from) / (double)trial->duration_ns : 0;
}

static void record_percentiles(const struct trial *trial, unsigned measured)
{
    static const struct metric shares[] = {{"p50_ns", 0.5}, {"p99_ns", 0.99}, {"p999_ns", 0.999}};
    uint64_t up_to[BUCKETS];
    uint64_t total = 0;

    for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
        for (unsigned i = 0; i < measured; i++)
            total += trial->tallies[i].latencies[bucket];
        up_to[bucket] = total;
    }
    for (unsigned i = 0, bucket = 0; total > 0 && i < COUNT_OF(shares); i++) {
        while ((double)up_to[bucket] < shares[i].value * (double)total)
            bucket++;
        sample_set_metric(trial->sample, shares[i].name, bucket_middle(bucket));
    }
}

static void record_sample(const struct trial *trial, unsigned measured)
{
    const double window_ns = (double)trial->duration_ns;
    const double operations = operations_of(trial, 0, measured);
    struct sample *sample = trial->sample;
    double squares = 0;
    double cpus = 0;

    for (unsigned i = 0; i < measured; i++) {
        squares += trial->tallies[i].operations * trial->tallies[i].operations;
        cpus += trial->tallies[i].cpu_share;
    }
    sample->iterations = (uint64_t)operations;
    sample->real_ns = measured * window_ns / operations;
    sample->cpu_ns = cpus * window_ns / operations;
    sample->items_per_second = operations / window_ns * 1e9;
    record_percentiles(trial, measured);
    /* Jain's index: 1 if all did the same, 1/n if one did everything. */
    sample_set_metric(sample, "fairness", operations * operations / (measured * squares));
    sample_set_metric(sample, "overlap", overlap_of(trial));
}

/* A window that some member missed much of shows less contention than was asked for, so it is run again. */
static bool run_trial(struct team *team, struct trial *trial, unsigned measured)
{
    for (unsigned tries = 1; tries <= TRIES_FOR_PROGRESS; tries++) {
        trial->arrived = 0;
        trial->start = 0;
        team->run(team, run_member, trial);
        if (operations_of(trial, 0, measured) < 1)
            trial->duration_ns *= 2;
        else if (team->oversubscribed || overlap_of(trial) >= OVERLAP_WANTED || tries >= TRIES_FOR_OVERLAP)
            return true;
    }
    return false;
}

bool contention_time(struct team *team, const struct contention_job *job, uint64_t duration_ns,
                     struct sample *sample, double *bystander_rate, struct error *err)
{
    const unsigned measured = job->first_bystander != 0 ? job->first_bystander : team->size;
    const unsigned factor = team->oversubscribed ? TIME_SLICES_FACTOR : 1 + team->size / THREADS_A_DURATION;
    struct trial trial = {.job = job,
                          .events = hardware_events(),
                          .sample = sample,
                          .tallies = aligned_alloc(CACHE_ALIGN, team->size * sizeof(struct tally)),
                          .members = team->size,
                          .oversubscribed = team->oversubscribed,
                          .duration_ns = duration_ns * factor};

    if (trial.tallies == NULL)
        return error_set(err, ERROR_FAILED, "out of memory for timing %u threads", team->size);
    const bool progressed = run_trial(team, &trial, measured);

    if (progressed)
        record_sample(&trial, measured);
    if (bystander_rate != NULL)
        *bystander_rate = operations_of(&trial, measured, team->size) / (double)trial.duration_ns * 1e9;
    free(trial.tallies);
    return progressed ||
           error_set(err, ERROR_FAILED, "no transaction finished in %.0f ms; run again on a quieter machine",
                     (double)trial.duration_ns / 2e6);
}
