#include "measure/rounds.h"

#include <stdlib.h>

#include "base/random.h"
#include "common/quantile.h"
#include "measure/clock.h"

static size_t most_rounds(const struct contest *contest)
{
    return (size_t)contest->rounds + contest->spare_rounds;
}

/* Every sample, then a value for each round, then the order of turns. */
size_t rounds_scratch_bytes(const struct contest *contest)
{
    return most_rounds(contest) * (contest->rival_count * sizeof(struct sample) + sizeof(double)) +
           contest->rival_count * sizeof(uint32_t);
}

static struct sample median_round(const struct sample *rounds, size_t count, double *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = rounds[i].real_ns;
    qsort(values, count, sizeof *values, compare_doubles);
    size_t middle = 0;

    /* A whole round is kept, so that its figures agree with each other. */
    while (middle + 1 < count && rounds[middle].real_ns != values[count / 2])
        middle++;
    struct sample median = rounds[middle];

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

static bool wants_round(const struct contest *contest, size_t done, uint64_t start)
{
    if (done < contest->rounds || (done - contest->rounds) % 2 == 1)
        return true;
    return done + 2 <= most_rounds(contest) && clock_now_ns() - start < contest->spare_ns;
}

bool rounds_run(const struct contest *contest, void *scratch, struct sample *medians, struct error *err)
{
    const size_t most = most_rounds(contest);
    struct sample *samples = scratch;
    double *values = (double *)(samples + most * contest->rival_count);
    uint32_t *order = (uint32_t *)(values + most);
    struct rng rng = {contest->seed};
    const uint64_t start = clock_now_ns();
    size_t round = 0;

    for (size_t i = 0; i < contest->rival_count; i++)
        order[i] = (uint32_t)i;
    for (; wants_round(contest, round, start); round++) {
        rng_shuffle(&rng, order, contest->rival_count);
        for (size_t turn = 0; turn < contest->rival_count; turn++) {
            struct sample *sample = &samples[order[turn] * most + round];

            *sample = (struct sample){0};
            if (!contest->sample(contest->context, contest->rivals[order[turn]], contest->duration_ns, sample,
                                 err))
                return false;
        }
    }
    for (size_t i = 0; i < contest->rival_count; i++)
        medians[i] = median_round(&samples[i * most], round, values);
    return true;
}
