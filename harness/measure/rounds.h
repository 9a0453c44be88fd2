/* The timing core: rivals take turns in shuffled rounds. Its memory comes from the caller. */
#pragma once

#include "base/error.h"
#include "result/measurement.h"

struct contest {
    void *context;
    bool (*sample)(void *context, size_t rival, uint64_t duration_ns, struct sample *sample,
                   struct error *err);
    const size_t *rivals; /* the values to pass to sample() */
    size_t rival_count;
    unsigned rounds;
    uint64_t duration_ns; /* of one sample */
    uint64_t seed;        /* for the order of turns */

    /* Up to this many more rounds follow, two at a time, while the contest is younger than spare_ns. */
    unsigned spare_rounds;
    uint64_t spare_ns;
};

size_t rounds_scratch_bytes(const struct contest *contest);

/*
 * Sets medians[i] to the median round of rivals[i], with each metric's own median.
 * scratch is aligned as by malloc().
 */
bool rounds_run(const struct contest *contest, void *scratch, struct sample *medians, struct error *err);
