/* Times a job made of passes, with untimed work between them. Allocates nothing on the heap. */
#pragma once

#include "measure/counters.h"
#include "measure/team.h"
#include "result/measurement.h"

struct pass_job {
    void *context;
    /* Untimed, and may be NULL: puts the member's input in place. turn counts from 0 in each sample. */
    void (*reset)(void *context, unsigned member, uint64_t turn);
    /* Timed: returns how many operations it did. */
    uint64_t (*pass)(void *context, unsigned member);
};

/*
 * Runs passes on every member for about duration_ns of wall time, and at least one each. The clock's own
 * cost is taken off each pass. Those of the first eighth only warm up, unless they use all of the time.
 * Adds hardware counters as metrics where there are any.
 */
void passes_time(struct team *team, const struct pass_job *job, uint64_t duration_ns, struct sample *sample);

/* The same with any events, or with NULL for none. Member 0 counts them. */
void passes_count(struct team *team, const struct pass_job *job, uint64_t duration_ns,
                  const struct counter_event *events, struct sample *sample);
