/* Seeded numbers and fingerprints that are the same on every host (the SplitMix64 generator). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

/* Shares are parts per million, so that no floating point reaches an input. */
#define SHARE_ALL 1000000u
#define PERCENT(n) ((uint32_t)(n) * (SHARE_ALL / 100))

struct rng {
    uint64_t state; /* any value is a good seed */
};

static inline uint64_t mix_bits(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return value ^ value >> 31;
}

static inline uint64_t rng_next(struct rng *rng)
{
    return mix_bits(rng->state += 0x9e3779b97f4a7c15u);
}

/* A number in [0, bound), or 0 if bound is 0. */
static inline uint32_t rng_below(struct rng *rng, uint32_t bound)
{
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

static inline bool rng_chance(struct rng *rng, uint32_t share)
{
    return rng_below(rng, SHARE_ALL) < share;
}

static inline void rng_shuffle(struct rng *rng, uint32_t *values, size_t count)
{
    for (; count > 1; count--) {
        const uint32_t pick = rng_below(rng, (uint32_t)count);
        const uint32_t value = values[pick];

        values[pick] = values[count - 1];
        values[count - 1] = value;
    }
}

/* Folds bytes into a running fingerprint. It tells inputs apart; it is not cryptographic. */
static inline uint64_t fingerprint(uint64_t sum, const void *data, size_t size)
{
    const uint8_t *bytes = data;

    for (; size >= 8; size -= 8, bytes += 8)
        sum = (sum << 5 | sum >> 59) + mix_bits(load_u64(bytes) + size);
    for (; size > 0; size--)
        sum = mix_bits(sum + *bytes++ + 1);
    return mix_bits(sum);
}
