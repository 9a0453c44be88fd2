#include "measure/rounds.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "common/quantile.h"
#include "measure/clock.h"

static size_t most_rounds(const struct round_schedule *schedule)
{
    return (size_t)schedule->pace.rounds + schedule->pace.spare_rounds;
}

bool schedule_open(struct round_schedule *schedule, struct pace pace, size_t kernel_count, uint64_t seed,
                   struct error *err)
{
    *schedule = (struct round_schedule){.pace = pace, .kernel_count = kernel_count, .rng = {seed}};
    assert(most_rounds(schedule) <= ROUNDS_MAX && kernel_count <= CASE_KERNELS_MAX);
    const size_t samples = most_rounds(schedule) * kernel_count;

    for (size_t i = 0; i < kernel_count; i++)
        schedule->order[i] = (uint32_t)i;
    schedule->spare_deadline = clock_now_ns() + samples * pace.sample_ns * 3 / 2;
    schedule->samples = calloc(samples, sizeof *schedule->samples);
    return schedule->samples != NULL || error_out_of_memory(err);
}

void schedule_close(struct round_schedule *schedule)
{
    free(schedule->samples);
}

static bool wants_round(const struct round_schedule *schedule)
{
    const size_t done = schedule->round, least = schedule->pace.rounds;

    if (done < least || (done - least) % 2 == 1)
        return true;
    return done + 2 <= most_rounds(schedule) && clock_now_ns() < schedule->spare_deadline;
}

struct sample *schedule_next(struct round_schedule *schedule, size_t *kernel)
{
    if (schedule->turn == schedule->kernel_count) {
        schedule->turn = 0;
        schedule->round++;
    }
    if (schedule->turn == 0) {
        if (!wants_round(schedule))
            return NULL;
        rng_shuffle(&schedule->rng, schedule->order, schedule->kernel_count);
    }
    *kernel = schedule->order[schedule->turn++];
    return &schedule->samples[*kernel * most_rounds(schedule) + schedule->round];
}

struct sample schedule_median(const struct round_schedule *schedule, size_t kernel)
{
    const struct sample *rounds = &schedule->samples[kernel * most_rounds(schedule)];
    const size_t count = schedule->round;
    struct sample median = rounds[0];
    double values[ROUNDS_MAX];

    for (size_t i = 0; i < count; i++)
        values[i] = rounds[i].real_ns;
    const double real_ns = median_of(values, count);

    /* A whole round is kept, so that its times and its count of operations agree with each other. */
    for (size_t i = 1; i < count; i++)
        if (fabs(rounds[i].real_ns - real_ns) < fabs(median.real_ns - real_ns))
            median = rounds[i];
    for (unsigned m = 0; m < median.metric_count; m++) {
        size_t found = 0;

        for (size_t i = 0; i < count; i++) {
            const struct metric *metric = sample_metric(&rounds[i], median.metrics[m].name);

            if (metric != NULL)
                values[found++] = metric->value;
        }
        median.metrics[m].value = median_of(values, found);
    }
    return median;
}
