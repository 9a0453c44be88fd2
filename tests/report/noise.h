/* Seeded noise like a shared host's: a little on every repetition, and a lot, always upward, on some. */
#pragma once

#include <math.h>

#include "base/random.h"

struct noise {
    double jitter;    /* standard deviation of the logarithm */
    double disturbed; /* share of repetitions that a neighbour slows, by 5% to 100% */
};

static inline double uniform(struct rng *rng)
{
    return ((double)(rng_next(rng) >> 11) + 0.5) * 0x1p-53;
}

/* The logarithm of the factor by which one repetition is off. */
static inline double noise_log(struct noise noise, struct rng *rng)
{
    const double radius = sqrt(-2 * log(uniform(rng)));
    const double jitter = noise.jitter * radius * cos(2 * M_PI * uniform(rng));

    return uniform(rng) < noise.disturbed ? jitter + log(1.05 + 0.95 * uniform(rng)) : jitter;
}
