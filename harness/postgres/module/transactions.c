#include <postgres.h>

#include <access/transam.h>
#include <access/xact.h>
#include <storage/proc.h>
#include <storage/procarray.h>
#include <utils/snapshot.h>

#include "measure/clock.h"
#include "postgres/module/transactions.h"

#define TRANSACTIONS_PER_CLOCK_READ 64u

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

struct transaction_tally transactions_run(const struct transaction_order *order)
{
    struct transaction_tally tally = {0};

    if (TransactionIdIsValid(GetTopTransactionIdIfAny()))
        elog(ERROR, "transactions cannot be timed inside one that has written");
    /* The wait for the other backends is also the warm-up. */
    do
        transact(order->with_snapshot);
    while (clock_now_ns() < order->start_ns);
    const uint64_t cpu_start = clock_thread_ns();

    tally.start_ns = clock_now_ns();
    do {
        for (unsigned i = 0; i < TRANSACTIONS_PER_CLOCK_READ; i++)
            transact(order->with_snapshot);
        tally.transactions += TRANSACTIONS_PER_CLOCK_READ;
        tally.end_ns = clock_now_ns();
    } while (tally.end_ns < order->start_ns + order->duration_ns);
    tally.cpu_ns = clock_thread_ns() - cpu_start;

    const TransactionId last = transact(order->with_snapshot);

    if (TransactionIdIsInProgress(last) || !TransactionIdDidCommit(last))
        elog(ERROR, "the timed loop did not commit transaction %u", last);
    return tally;
}
