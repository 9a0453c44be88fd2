/*
 * Reads the server's clog for the kernel, and remembers final statuses. They last only as long as a query,
 * whose snapshot keeps their XIDs from being used again.
 */
#pragma once

#include "tuple.h"

#include "snapshot/commit_bound.h"

#define KNOWN_STATUSES 256u

struct known_status {
    TransactionId xid;
    enum xact_status status;
    XLogRecPtr commit_lsn; /* at or after an asynchronous commit's record; may be 0 if that is flushed */
};

struct statuses {
    bool may_be_truncated;
    XLogRecPtr greatest_lsn; /* of the commits that were asked about for this page */
    unsigned open_reads;     /* how many reads for this page found no final status */
    struct known_status known[KNOWN_STATUSES];
};

struct statuses *statuses_create(MemoryContext context, const struct snapshot *snapshot);

static inline void statuses_begin_page(struct statuses *statuses)
{
    statuses->greatest_lsn = InvalidXLogRecPtr;
    statuses->open_reads = 0;
}

/* The XID must be normal, and either listed in the snapshot or unhinted on a page that is locked. */
struct known_status statuses_look_up(struct statuses *statuses, TransactionId xid);

/* The same for the kernel, whose thread_state is a struct statuses. */
status_reader_fn statuses_read;
