/*
 * Hands out XIDs and decides how each transaction ends. In XID order:
 *
 *   history | early writers | xmin | writers, idle transactions and other tables' | the last | xmax
 *
 * The window, from xmin to xmax, opens as soon as all the XIDs that are still to come fit in it.
 */
#pragma once

#include "workloads/simulator/log_writer.h"

/* A transaction as the table sees it. */
struct writer {
    uint32_t xid;     /* its sub-XID, if it has one */
    bool took_effect; /* it committed before the snapshot */
    bool running;     /* at the snapshot */
};

struct transactions {
    const struct workload *workload;
    struct log_writer *log_writer;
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

bool transactions_open(struct transactions *transactions, struct dataset *dataset,
                       const struct workload *workload, const struct sizes *sizes,
                       struct log_writer *log_writer, struct rng *rng, struct error *err);

/* A transaction that commits at once. There is room for one, before the first writer. */
uint32_t transactions_commit_load(struct transactions *transactions);

/* To be called sizes->writers times. */
struct writer transactions_begin_writer(struct transactions *transactions);

/* Returns the last transaction, which commits, then takes the dataset's snapshot and closes its logs. */
struct writer transactions_finish(struct transactions *transactions, struct dataset *dataset);
