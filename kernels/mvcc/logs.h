/* Everything a cluster has recorded about its transactions. */
#pragma once

#include "base/error.h"
#include "mvcc/clog.h"
#include "mvcc/multixact.h"
#include "mvcc/subtrans.h"

struct xact_logs {
    struct clog clog;
    struct slru subtrans;
    struct multixacts multis;
    /*
     * Whether clog has the status of every transaction that the snapshot counts as ended, as a server's does.
     * Only then does an absent status prove a crash, and justify a hint. A copy of the files may be stale.
     */
    bool complete;
    /*
     * Whether clog is the very one that commits write to, or a copy made at one instant after the pages were.
     * Then no sub-XID is seen to have committed, in clog or by a hint, before its top-level transaction is.
     */
    bool current;
    /* Whether pg_subtrans may still be written. A sub-XID exists before its link does, so none may be read in
     * advance. */
    bool subtrans_grows;
};

enum log_kind {
    LOG_CLOG,
    LOG_SUBTRANS,
    LOG_MULTI_OFFSETS,
    LOG_MULTI_MEMBERS,
    LOG_KINDS,
};

/* How a server lays each log out in files. An ID is an XID, a multixact or a member's index. */
extern const struct log_layout {
    const char *directory;
    uint32_t ids_per_page;
} log_layouts[LOG_KINDS];

/* The number of the segment file that holds an ID. Its name is that number in hexadecimal. */
static inline uint32_t log_segment_of(enum log_kind log, uint32_t id)
{
    return id / log_layouts[log].ids_per_page / SLRU_PAGES_PER_SEGMENT;
}

/* Sets an input error that names the cause, and starts with the segment at fault, such as "pg_xact/0189". */
void fault_explain(const struct fault *fault, struct error *err);

/* As TransactionIdDidCommit. floor is the reader's xmin: pg_subtrans means nothing before it. */
bool xid_did_commit(const struct xact_logs *logs, uint32_t xid, uint32_t floor, struct fault *fault);
