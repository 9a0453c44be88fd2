/* The order of samples. In a round every kernel takes one, in a newly shuffled order. */
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "result/measurement.h"

#define ROUNDS_MAX 31u
#define CASE_KERNELS_MAX 64

/* How long to spend. */
struct pace {
    unsigned repetitions;
    unsigned rounds;
    unsigned spare_rounds; /* up to so many more follow, in pairs, unless samples overrun their length */
    uint64_t sample_ns;
};

struct round_schedule {
    struct pace pace;
    size_t kernel_count;
    struct rng rng;
    uint64_t spare_deadline;
    size_t round, turn;
    uint32_t order[CASE_KERNELS_MAX];
    struct sample *samples;
};

/* Kernels are numbered from 0. There is at least one, and there are at most ROUNDS_MAX rounds in all. */
bool schedule_open(struct round_schedule *schedule, struct pace pace, size_t kernel_count, uint64_t seed,
                   struct error *err);
void schedule_close(struct round_schedule *schedule);

/* Says whose turn it is, and returns a zeroed sample for the caller to fill. NULL after the last. */
struct sample *schedule_next(struct round_schedule *schedule, size_t *kernel);

/* After the last: the kernel's round with the median time, and in it each metric's own median. */
struct sample schedule_median(const struct round_schedule *schedule, size_t kernel);
