/* How long a cache line takes to cross from one CPU to another. */
#pragma once

#include "measure/thread_pool.h"
#include "result/measurement.h"

/*
 * Bounces lines between thread 0 and `partner`, which is on another CPU, for about duration_ns.
 * An operation is one crossing, one way.
 */
void core_latency_time(struct thread_pool *pool, unsigned partner, uint64_t duration_ns,
                       struct sample *sample);
