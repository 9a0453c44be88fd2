/* Time, always in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline void clock_spin_until(uint64_t deadline)
{
    while (clock_now_ns() < deadline)
        continue;
}

/* The calling thread's CPU time. This is a system call: keep it out of timed loops. */
static inline uint64_t clock_thread_ns(void)
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

struct clock_quality {
    double cost_ns; /* of one clock_now_ns() */
    double tick_ns; /* the smallest step that it shows */
};

/* Measured on the first call. */
struct clock_quality clock_quality(void);

/* The same for any clock. */
struct clock_quality clock_quality_of(uint64_t (*now_ns)(void));
