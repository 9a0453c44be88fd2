#include "workloads/simulator/transactions.h"

#include "mvcc/xid.h"
#include "workloads/storage.h"

#define SUBXID_SPACING 8u /* of other tables' XIDs in an overflowed window, on average */

/* A workload spans less than the ring, so it wraps at most once. */
static uint32_t xid_plus(uint32_t xid, uint32_t count)
{
    return xid + count + (xid + count < xid ? XID_FIRST_NORMAL : 0);
}

static uint32_t assign(struct transactions *transactions, enum xact_status status)
{
    const uint32_t xid = transactions->next_xid;

    transactions->next_xid = xid_next(xid);
    log_writer_set_status(transactions->log_writer, xid, status);
    return xid;
}

/* The status that clog shows in the end, which may be after the snapshot. */
static enum xact_status draw_ending(struct transactions *transactions, bool running)
{
    if (running && !rng_chance(transactions->rng, transactions->workload->ended_later))
        return XACT_UNRECORDED;
    return rng_chance(transactions->rng, transactions->workload->aborted) ? XACT_ABORTED : XACT_COMMITTED;
}

static void make_subtransaction(struct transactions *transactions, uint32_t xid, uint32_t parent)
{
    log_writer_set_parent(transactions->log_writer, xid, parent);
    log_writer_set_status(transactions->log_writer, xid,
                          clog_status(&transactions->log_writer->logs->clog, parent));
}

/* Other tables' transactions. Under overflow, some are savepoints of a neighbour or of one still running. */
static void skip_other_tables(struct transactions *transactions, uint32_t count)
{
    const uint32_t first = transactions->next_xid;
    struct rng *rng = transactions->rng;

    transactions->next_xid = xid_plus(first, count);
    transactions->spare -= count;
    if (!transactions->workload->overflowed)
        return;
    for (uint32_t at = 0; (at += 1 + rng_below(rng, 2 * SUBXID_SPACING - 1)) < count;) {
        const bool of_running = transactions->running_count > 0 && rng_chance(rng, PERCENT(25));

        make_subtransaction(transactions, xid_plus(first, at),
                            of_running ? transactions->running[rng_below(rng, transactions->running_count)]
                                       : xid_plus(first, at - 1));
    }
}

static void begin_idle(struct transactions *transactions)
{
    transactions->running[transactions->running_count++] =
        assign(transactions, draw_ending(transactions, true));
}

static void open_window(struct transactions *transactions)
{
    const struct workload *workload = transactions->workload;
    const uint32_t writers = transactions->savepoints.left;
    const uint32_t idle = idle_count(workload, writers);
    const uint64_t needed = window_needed(workload, writers, transactions->savepoints.wanted);

    transactions->xmin = transactions->next_xid;
    transactions->idle = (struct quota){idle, idle + writers};
    transactions->spare = transactions->window - (uint32_t)min_u64(needed, transactions->window);
    log_writer_start_subtrans(transactions->log_writer, transactions->xmin);
    if (workload->running > 0)
        begin_idle(transactions);
    else
        assign(transactions, XACT_UNRECORDED); /* the snapshot's own transaction, which xip never lists */
    transactions->running_writers =
        (struct quota){workload->running - transactions->running_count - idle, writers};
}

/* Assigns the window's XIDs up to the next writer, or to the end. Each gap is of random width. */
static void advance_to_writer(struct transactions *transactions)
{
    while (transactions->idle.left > 0) {
        if (transactions->spare > 0) {
            const uint32_t gaps = transactions->idle.left + 1;
            const uint64_t scaled = rng_below(transactions->rng, 2 * transactions->spare + 1);

            skip_other_tables(transactions, (uint32_t)((scaled + rng_below(transactions->rng, gaps)) / gaps));
        }
        if (!quota_picks(&transactions->idle, transactions->rng))
            return;
        begin_idle(transactions);
    }
}

static bool window_holds_the_rest(const struct transactions *transactions)
{
    return window_needed(transactions->workload, transactions->savepoints.left,
                         transactions->savepoints.wanted) <= transactions->window;
}

bool transactions_open(struct transactions *transactions, struct dataset *dataset,
                       const struct workload *workload, const struct sizes *sizes,
                       struct log_writer *log_writer, struct rng *rng, struct error *err)
{
    *transactions = (struct transactions){
        .workload = workload,
        .log_writer = log_writer,
        .rng = rng,
        .window = (uint32_t)sizes->window,
        .next_xid = xid_plus(workload->first_xid, workload->history),
        .savepoints = {(uint32_t)sizes->savepoints, (uint32_t)sizes->writers},
        .running = dataset_allocate(dataset, 2 * sizeof(uint32_t) * workload->running, err),
    };
    if (transactions->running == NULL)
        return false;
    transactions->subxids = transactions->running + workload->running;
    return true;
}

uint32_t transactions_commit_load(struct transactions *transactions)
{
    return assign(transactions, XACT_COMMITTED);
}

struct writer transactions_begin_writer(struct transactions *transactions)
{
    if (transactions->xmin == XID_INVALID && window_holds_the_rest(transactions))
        open_window(transactions);
    advance_to_writer(transactions);

    const bool in_window = transactions->xmin != XID_INVALID;
    const bool running = in_window && quota_picks(&transactions->running_writers, transactions->rng);
    const bool has_savepoint = quota_picks(&transactions->savepoints, transactions->rng);
    const enum xact_status ending = draw_ending(transactions, running);
    /* Half of those that fail inside a savepoint roll back to it and commit. */
    const bool recovers =
        has_savepoint && ending == XACT_ABORTED && rng_chance(transactions->rng, PERCENT(50));
    const uint32_t top = assign(transactions, recovers ? XACT_COMMITTED : ending);
    const uint32_t xid = has_savepoint ? assign(transactions, ending) : top;

    if (has_savepoint && in_window)
        log_writer_set_parent(transactions->log_writer, xid, top);
    if (running)
        transactions->running[transactions->running_count++] = top;
    if (running && has_savepoint)
        transactions->subxids[transactions->subxid_count++] = xid;
    return (struct writer){xid, !running && ending == XACT_COMMITTED, running};
}

static struct snapshot take_snapshot(struct transactions *transactions)
{
    const struct workload *workload = transactions->workload;
    const uint32_t listed = workload->overflowed ? 0 : transactions->subxid_count;
    struct snapshot snapshot = {.xmin = transactions->xmin,
                                .xmax = transactions->next_xid,
                                .xip = transactions->running,
                                .xip_count = workload->standby ? 0 : transactions->running_count,
                                .overflowed = workload->overflowed,
                                .in_recovery = workload->standby};

    /* A server lists them in the order of its backends, which says nothing about age. */
    rng_shuffle(transactions->rng, transactions->running, transactions->running_count);
    rng_shuffle(transactions->rng, transactions->subxids, listed);
    snapshot.subxip = transactions->running + snapshot.xip_count;
    snapshot.subxip_count = transactions->running_count - snapshot.xip_count + listed;
    return snapshot;
}

struct writer transactions_finish(struct transactions *transactions, struct dataset *dataset)
{
    /* If the window is empty, or full of running transactions, the last transaction must precede it. */
    const bool ends_inside = transactions->xmin != XID_INVALID || window_holds_the_rest(transactions);
    uint32_t last = ends_inside ? XID_INVALID : assign(transactions, XACT_COMMITTED);

    if (transactions->window == 0) {
        transactions->xmin = transactions->next_xid;
        log_writer_start_subtrans(transactions->log_writer, transactions->xmin);
    } else if (transactions->xmin == XID_INVALID) {
        open_window(transactions);
    }
    advance_to_writer(transactions);
    skip_other_tables(transactions, transactions->spare);
    if (ends_inside)
        last = assign(transactions, XACT_COMMITTED);
    dataset->snapshot = take_snapshot(transactions);

    for (unsigned i = 0;
         transactions->workload->overflowed && transactions->window > 0 && i < OVERFLOW_SUBXIDS; i++)
        make_subtransaction(transactions, assign(transactions, XACT_UNRECORDED), transactions->xmin);
    log_writer_close(transactions->log_writer, transactions->next_xid);
    dataset->next_xid = transactions->next_xid;
    dataset->oldest_xid = transactions->workload->first_xid;
    dataset->horizon = transactions->xmin;
    return (struct writer){last, true, false};
}
