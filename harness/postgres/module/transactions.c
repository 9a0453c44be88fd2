#include <postgres.h>

#include <access/transam.h>
#include <access/xact.h>
#include <storage/proc.h>
#include <storage/procarray.h>
#include <utils/snapshot.h>

#include "postgres/module/transactions.h"

static TransactionId transact(bool with_snapshot)
{
    /* The server fills a static snapshot too, and reuses its contents while nothing has ended. */
    static SnapshotData snapshot = {.snapshot_type = SNAPSHOT_MVCC};

    if (with_snapshot)
        GetSnapshotData(&snapshot);
    const TransactionId xid = XidFromFullTransactionId(GetNewTransactionId(false));

    TransactionIdCommitTree(xid, 0, NULL);
    ProcArrayEndTransaction(MyProc, xid);
    return xid;
}

static uint64_t pass(void *context, MAYBE_UNUSED unsigned backend, unsigned batch)
{
    const bool with_snapshot = ((const struct transaction_order *)context)->with_snapshot;

    for (unsigned i = 0; i < batch; i++)
        transact(with_snapshot);
    return batch;
}

void transactions_run(const struct transaction_order *order, struct contention_tally *tally)
{
    const struct contention_job job = {.work = {.context = (void *)order, .pass = pass}};

    if (TransactionIdIsValid(GetTopTransactionIdIfAny()))
        elog(ERROR, "transactions cannot be timed inside one that has written");
    contention_run(&job, order->backend, order->start_ns, order->duration_ns, tally);

    const TransactionId last = transact(order->with_snapshot);

    if (TransactionIdIsInProgress(last) || !TransactionIdDidCommit(last))
        elog(ERROR, "the timed loop did not commit transaction %u", last);
}
