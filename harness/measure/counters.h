/* The calling thread's performance counters, in user space only. */
#pragma once

#include "result/measurement.h"

#define COUNTERS_MAX 4

/* As perf_event_open(2) has them. A list holds up to COUNTERS_MAX and ends with a NULL name. */
struct counter_event {
    const char *name;
    uint32_t type;
    uint64_t config;
};

/* cycles, instructions, branch_misses and cache_misses; NULL where the host allows none. */
const struct counter_event *hardware_events(void);

struct counters {
    unsigned count;
    const char *names[COUNTERS_MAX];
    int fds[COUNTERS_MAX];
};

/* Opens, stopped, those events that the host has. False if it has none. */
bool counters_open(struct counters *counters, const struct counter_event *events);
void counters_close(struct counters *counters);

/* System calls: keep them outside the clock readings. */
void counters_start(const struct counters *counters);
void counters_stop(const struct counters *counters);

/* Reads the counts and zeroes them. False if other users of the hardware made them miss some time. */
bool counters_take(const struct counters *counters, uint64_t counts[COUNTERS_MAX]);

/* Adds each count, divided by the number of operations, as a metric. */
void counters_record(const struct counters *counters, const uint64_t counts[COUNTERS_MAX],
                     uint64_t operations, struct sample *sample);
