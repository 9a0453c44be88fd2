/* Reasons to doubt a run's numbers. */
#pragma once

#include <jansson.h>

#include "measure/clock.h"
#include "measure/host.h"
#include "run/plan.h"

/* What a run has seen of its surroundings. The caller fills in the first four, and zeroes the rest. */
struct conditions {
    const struct host *host;
    struct clock_quality clock;
    double quota_cpus; /* 0 for no limit */
    bool pinned;

    unsigned load_samples, other_runners; /* the sum over those samples */
    unsigned most_threads;
    bool counted;

    /* Core-to-core latency for each size of pool, since each has its own pair of CPUs. */
    struct latency_range {
        double least_ns, most_ns;
    } latencies[THREADS_MAX + 1];
};

void conditions_note_row(struct conditions *conditions, const struct measurement *row);

/* Sets a context's `counters` and `vcpus_moved`, and adds to its `warnings`. */
void conditions_report(const struct conditions *conditions, unsigned cpu_count, json_t *context);
