/* The writing side of a dataset's clog, pg_subtrans and pg_multixact. */
#pragma once

#include "workloads/simulator/sizes.h"

/* A log whose pages lie end to end, from the start of a segment. */
struct flat_log {
    uint8_t *pages;
    struct slru_segment *segments; /* room for the whole ring */
};

struct log_writer {
    struct xact_logs *logs; /* pg_subtrans can be read only after log_writer_close() */
    uint8_t *clog;
    struct flat_log subtrans; /* pages is NULL if none is kept */
    uint32_t subtrans_first;
    struct flat_log offsets;
    struct flat_log members;
};

/* Every XID starts as another table's finished transaction, so history and gaps need no more work. */
bool log_writer_open(struct log_writer *log_writer, struct dataset *dataset, const struct workload *workload,
                     const struct sizes *sizes, struct rng *rng, struct error *err);

static inline void log_writer_set_status(struct log_writer *log_writer, uint32_t xid, enum xact_status status)
{
    if (clog_spans(&log_writer->logs->clog, xid))
        clog_record(log_writer->clog, log_writer->logs->clog.first_xid, xid, status);
}

/* Parents are recorded only after this, as a server keeps none from before the oldest xmin. */
void log_writer_start_subtrans(struct log_writer *log_writer, uint32_t xmin);

void log_writer_set_parent(struct log_writer *log_writer, uint32_t xid, uint32_t parent);

/* Returns the new multixact's ID. */
uint32_t log_writer_add_multi(struct log_writer *log_writer, const struct multi_member *members,
                              size_t count);

/* Ends the logs at the first XID not assigned. */
void log_writer_close(struct log_writer *log_writer, uint32_t next_xid);
