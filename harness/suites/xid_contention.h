/* Times threads that work against each other, over one window of time that they all share. */
#pragma once

#include "base/error.h"
#include "measure/team.h"
#include "result/measurement.h"

struct contention_job {
    void *context;
    /* Tries `count` operations, and returns how many succeeded. It must not wait for a later call of it. */
    unsigned (*work)(void *context, unsigned member, unsigned count);
    uint64_t think_ns; /* spent after each operation: in the time per operation, but not in latencies */
    unsigned first_bystander; /* members from this one on work, but are not measured; 0 if there are none */
};

/*
 * Measures throughput for about duration_ns, and then latency for half as long again, so that reading the
 * clock does not slow the first. Adds p50_ns, p99_ns, p999_ns, fairness, overlap and hardware counters.
 * Sets *bystander_rate, unless that is NULL, to the bystanders' operations a second.
 */
bool contention_time(struct team *team, const struct contention_job *job, uint64_t duration_ns,
                     struct sample *sample, double *bystander_rate, struct error *err);
