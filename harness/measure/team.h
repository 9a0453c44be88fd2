/* Pinned threads that do a job together. Memory that a job allocates is local to its thread. */
#pragma once

#include <stdbool.h>

typedef void team_job_fn(void *context, unsigned member);

struct team {
    unsigned size;
    const unsigned *cpus; /* each member's OS CPU number */
    bool oversubscribed;  /* some members share a CPU, so waiting must yield */

    /* Starts the job on every member at once, and returns when all have finished. */
    void (*run)(struct team *team, team_job_fn *job, void *context);
};

/* The calling thread alone, wherever it is pinned: for a server backend, and for tests. */
struct team team_of_caller(void);
