/* Everything a cluster has recorded about its transactions. */
#pragma once

#include "mvcc/clog.h"
#include "mvcc/multixact.h"
#include "mvcc/subtrans.h"

struct xact_logs {
    struct clog clog;
    struct slru subtrans;
    struct multixacts multis;
};

/* As TransactionIdDidCommit. floor is the reader's xmin: pg_subtrans means nothing before it. */
bool xid_did_commit(const struct xact_logs *logs, uint32_t xid, uint32_t floor, struct fault *fault);
