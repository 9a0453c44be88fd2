/* The writing side of a dataset's clog, pg_subtrans and pg_multixact. */
#pragma once

#include "workloads/simulator/plan.h"

/* A log whose pages lie end to end, from the start of a segment. */
struct flat_log {
    uint8_t *pages;
    struct slru_segment *segments; /* room for the whole ring */
};

struct journal {
    struct xact_logs *logs; /* clog can be read at once, the others after journal_close() */
    uint8_t *clog;
    struct flat_log subtrans; /* pages is NULL if none is kept */
    uint32_t subtrans_first;
    struct flat_log offsets;
    struct flat_log members;
};

/* Every XID starts as another table's finished transaction, so history and gaps need no more work. */
bool journal_open(struct journal *journal, struct dataset *dataset, const struct workload *workload,
                  const struct plan *plan, struct rng *rng, struct error *err);

static inline void journal_set_status(struct journal *journal, uint32_t xid, enum xact_status status)
{
    if (clog_spans(&journal->logs->clog, xid))
        clog_record(journal->clog, journal->logs->clog.first_xid, xid, status);
}

/* Parents are recorded only after this, as a server keeps none from before the oldest xmin. */
void journal_start_subtrans(struct journal *journal, uint32_t xmin);

void journal_set_parent(struct journal *journal, uint32_t xid, uint32_t parent);

/* Makes a multixact of a key-share locker and one other member. */
uint32_t journal_add_multi(struct journal *journal, uint32_t locker, struct multi_member other);

/* Ends the logs at the first XID not assigned. */
void journal_close(struct journal *journal, uint32_t next_xid);
