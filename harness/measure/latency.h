/* How long a cache line takes to cross from one CPU to another. */
#pragma once

#include "measure/team.h"
#include "result/measurement.h"

/*
 * Bounces lines between member 0 and `partner`, which is on another CPU, for about duration_ns.
 * An operation is one crossing, one way.
 */
void latency_time(struct team *team, unsigned partner, uint64_t duration_ns, struct sample *sample);
