#include "statuses.h"

#include <access/clog.h>
#include <access/transam.h>
#include <storage/lwlock.h>

#if PG_VERSION_NUM < 170000
#define TransamVariables ShmemVariableCache
#endif

StaticAssertDecl(XACT_COMMITTED == TRANSACTION_STATUS_COMMITTED &&
                     XACT_ABORTED == TRANSACTION_STATUS_ABORTED &&
                     XACT_SUB_COMMITTED == TRANSACTION_STATUS_SUB_COMMITTED,
                 "the kernel's statuses are clog's");

struct statuses *statuses_create(MemoryContext context, const struct snapshot *snapshot)
{
    struct statuses *statuses = MemoryContextAllocZero(context, sizeof *statuses);

    /* The kernel asks about an overflowed snapshot's listed XIDs, and a standby cannot keep the primary from
     * truncating their clog. */
    statuses->may_be_truncated = snapshot->overflowed && snapshot->in_recovery;
    return statuses;
}

/* For a status that is gone, "sub-committed" tells the kernel that the XID may have committed, and no more.
 */
static XidStatus read_unless_truncated(TransactionId xid, XLogRecPtr *commit_lsn)
{
    LWLockAcquire(XactTruncationLock, LW_SHARED);
    const XidStatus status = TransactionIdPrecedes(xid, TransamVariables->oldestClogXid)
                                 ? TRANSACTION_STATUS_SUB_COMMITTED
                                 : TransactionIdGetStatus(xid, commit_lsn);

    LWLockRelease(XactTruncationLock);
    return status;
}

static NEVER_INLINE struct known_status read_clog(struct statuses *statuses, TransactionId xid)
{
    struct known_status found = {.xid = xid};

    found.status =
        (enum xact_status)(statuses->may_be_truncated ? read_unless_truncated(xid, &found.commit_lsn)
                                                      : TransactionIdGetStatus(xid, &found.commit_lsn));
    if (found.status != XACT_COMMITTED)
        found.commit_lsn = InvalidXLogRecPtr;
    if (status_is_final(found.status))
        statuses->known[xid % KNOWN_STATUSES] = found;
    else
        statuses->open_reads++;
    return found;
}

struct known_status statuses_look_up(struct statuses *statuses, TransactionId xid)
{
    const struct known_status *known = &statuses->known[xid % KNOWN_STATUSES];

    return known->xid == xid ? *known : read_clog(statuses, xid);
}

enum xact_status statuses_read(void *thread_state, uint32_t xid)
{
    struct statuses *statuses = thread_state;
    const struct known_status found = statuses_look_up(statuses, xid);

    statuses->greatest_lsn = Max(statuses->greatest_lsn, found.commit_lsn);
    return found.status;
}
