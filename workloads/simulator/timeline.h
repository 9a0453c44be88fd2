/*
 * Hands out XIDs and decides how each transaction ends. In XID order:
 *
 *   history | early writers | xmin | writers, idle transactions and other tables' | the deleter | xmax
 *
 * The window opens as soon as all that is still to come fits in it.
 */
#pragma once

#include "workloads/simulator/journal.h"

/* A transaction as the table sees it. */
struct writer {
    uint32_t xid;     /* its sub-XID, if it has one */
    bool took_effect; /* it committed before the snapshot */
};

struct timeline {
    const struct workload *workload;
    struct journal *journal;
    struct rng *rng;
    uint32_t window;
    uint32_t next_xid;
    struct quota savepoints; /* among the writers to come */

    uint32_t xmin;                /* XID_INVALID until the window opens */
    struct quota running_writers; /* among the writers to come */
    struct quota idle;            /* among the writers and idle transactions to come */
    uint32_t spare;               /* XIDs of the window that are left for other tables */
    uint32_t *running;            /* followed by room for as many sub-XIDs */
    uint32_t running_count;
    uint32_t *subxids;
    uint32_t subxid_count;
};

bool timeline_open(struct timeline *timeline, struct dataset *dataset, const struct workload *workload,
                   const struct plan *plan, struct journal *journal, struct rng *rng, struct error *err);

/* To be called once for each of the plan's writers. */
struct writer timeline_begin(struct timeline *timeline);

/* Returns the last transaction, which commits, then takes the dataset's snapshot and closes the journal. */
struct writer timeline_finish(struct timeline *timeline, struct dataset *dataset);
