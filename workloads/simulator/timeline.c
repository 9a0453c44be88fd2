#include "workloads/simulator/timeline.h"

#include "mvcc/xid.h"
#include "workloads/storage.h"

#define SUBXID_SPACING 8u /* of other tables' XIDs in an overflowed window, on average */

/* A workload spans less than the ring, so it wraps at most once. */
static uint32_t xid_plus(uint32_t xid, uint32_t count)
{
    return xid + count + (xid + count < xid ? XID_FIRST_NORMAL : 0);
}

static uint32_t assign(struct timeline *timeline, enum xact_status status)
{
    const uint32_t xid = timeline->next_xid;

    timeline->next_xid = xid_next(xid);
    journal_set_status(timeline->journal, xid, status);
    return xid;
}

/* The status that clog shows in the end, which may be after the snapshot. */
static enum xact_status draw_ending(struct timeline *timeline, bool running)
{
    if (running && !rng_chance(timeline->rng, timeline->workload->ended_later))
        return XACT_UNRECORDED;
    return rng_chance(timeline->rng, timeline->workload->aborted) ? XACT_ABORTED : XACT_COMMITTED;
}

static void adopt(struct timeline *timeline, uint32_t xid, uint32_t parent)
{
    journal_set_parent(timeline->journal, xid, parent);
    journal_set_status(timeline->journal, xid, clog_status(&timeline->journal->logs->clog, parent));
}

/* Other tables' transactions. Under overflow, some are savepoints of a neighbour or of one still running. */
static void pass_over(struct timeline *timeline, uint32_t count)
{
    const uint32_t first = timeline->next_xid;
    struct rng *rng = timeline->rng;

    timeline->next_xid = xid_plus(first, count);
    timeline->spare -= count;
    if (!timeline->workload->overflowed)
        return;
    for (uint32_t at = 0; (at += 1 + rng_below(rng, 2 * SUBXID_SPACING - 1)) < count;) {
        const bool of_running = timeline->running_count > 0 && rng_chance(rng, PERCENT(25));

        adopt(timeline, xid_plus(first, at),
              of_running ? timeline->running[rng_below(rng, timeline->running_count)]
                         : xid_plus(first, at - 1));
    }
}

static void begin_idle(struct timeline *timeline)
{
    timeline->running[timeline->running_count++] = assign(timeline, draw_ending(timeline, true));
}

static void open_window(struct timeline *timeline)
{
    const struct workload *workload = timeline->workload;
    const uint32_t writers = timeline->savepoints.left;
    const uint32_t idle = idle_count(workload, writers);
    const uint64_t needed = window_needed(workload, writers, timeline->savepoints.wanted);

    timeline->xmin = timeline->next_xid;
    timeline->idle = (struct quota){idle, idle + writers};
    timeline->spare = timeline->window - (uint32_t)min_u64(needed, timeline->window);
    journal_start_subtrans(timeline->journal, timeline->xmin);
    if (workload->running > 0)
        begin_idle(timeline);
    else
        assign(timeline, XACT_UNRECORDED); /* the taker's own XID, which xip never lists */
    timeline->running_writers = (struct quota){workload->running - timeline->running_count - idle, writers};
}

/* Plays the window up to the next writer, or until none is left. Each gap is of random width. */
static void reach_writer(struct timeline *timeline)
{
    while (timeline->idle.left > 0) {
        if (timeline->spare > 0) {
            const uint32_t gaps = timeline->idle.left + 1;
            const uint64_t scaled = rng_below(timeline->rng, 2 * timeline->spare + 1);

            pass_over(timeline, (uint32_t)((scaled + rng_below(timeline->rng, gaps)) / gaps));
        }
        if (!quota_picks(&timeline->idle, timeline->rng))
            return;
        begin_idle(timeline);
    }
}

static bool window_holds_the_rest(const struct timeline *timeline)
{
    return window_needed(timeline->workload, timeline->savepoints.left, timeline->savepoints.wanted) <=
           timeline->window;
}

bool timeline_open(struct timeline *timeline, struct dataset *dataset, const struct workload *workload,
                   const struct plan *plan, struct journal *journal, struct rng *rng, struct error *err)
{
    *timeline = (struct timeline){
        .workload = workload,
        .journal = journal,
        .rng = rng,
        .window = (uint32_t)plan->window,
        .next_xid = xid_plus(workload->first_xid, workload->history),
        .savepoints = {(uint32_t)plan->savepoints, (uint32_t)plan->writers},
        .running = dataset_allocate(dataset, 2 * sizeof(uint32_t) * workload->running, err),
    };
    if (timeline->running == NULL)
        return false;
    timeline->subxids = timeline->running + workload->running;
    return true;
}

struct writer timeline_begin(struct timeline *timeline)
{
    if (timeline->xmin == XID_INVALID && window_holds_the_rest(timeline))
        open_window(timeline);
    reach_writer(timeline);

    const bool in_window = timeline->xmin != XID_INVALID;
    const bool running = in_window && quota_picks(&timeline->running_writers, timeline->rng);
    const bool has_savepoint = quota_picks(&timeline->savepoints, timeline->rng);
    const enum xact_status ending = draw_ending(timeline, running);
    /* Half of those that fail inside a savepoint roll back to it and commit. */
    const bool recovers = has_savepoint && ending == XACT_ABORTED && rng_chance(timeline->rng, PERCENT(50));
    const uint32_t top = assign(timeline, recovers ? XACT_COMMITTED : ending);
    const uint32_t xid = has_savepoint ? assign(timeline, ending) : top;

    if (has_savepoint && in_window)
        journal_set_parent(timeline->journal, xid, top);
    if (running)
        timeline->running[timeline->running_count++] = top;
    if (running && has_savepoint)
        timeline->subxids[timeline->subxid_count++] = xid;
    return (struct writer){xid, !running && ending == XACT_COMMITTED};
}

static struct snapshot take_snapshot(struct timeline *timeline)
{
    const struct workload *workload = timeline->workload;
    const uint32_t listed = workload->overflowed ? 0 : timeline->subxid_count;
    struct snapshot snapshot = {.xmin = timeline->xmin,
                                .xmax = timeline->next_xid,
                                .xip = timeline->running,
                                .xip_count = workload->standby ? 0 : timeline->running_count,
                                .overflowed = workload->overflowed,
                                .in_recovery = workload->standby};

    /* A server lists them in the order of its backends, which says nothing about age. */
    rng_shuffle(timeline->rng, timeline->running, timeline->running_count);
    rng_shuffle(timeline->rng, timeline->subxids, listed);
    snapshot.subxip = timeline->running + snapshot.xip_count;
    snapshot.subxip_count = timeline->running_count - snapshot.xip_count + listed;
    return snapshot;
}

struct writer timeline_finish(struct timeline *timeline, struct dataset *dataset)
{
    /* An empty window, or one full of running transactions, leaves the last to end before it. */
    const bool ends_inside = timeline->xmin != XID_INVALID || window_holds_the_rest(timeline);
    uint32_t last = ends_inside ? XID_INVALID : assign(timeline, XACT_COMMITTED);

    if (timeline->window == 0) {
        timeline->xmin = timeline->next_xid;
        journal_start_subtrans(timeline->journal, timeline->xmin);
    } else if (timeline->xmin == XID_INVALID) {
        open_window(timeline);
    }
    reach_writer(timeline);
    pass_over(timeline, timeline->spare);
    if (ends_inside)
        last = assign(timeline, XACT_COMMITTED);
    dataset->snapshot = take_snapshot(timeline);

    for (unsigned i = 0; timeline->workload->overflowed && timeline->window > 0 && i < OVERFLOW_SUBXIDS; i++)
        adopt(timeline, assign(timeline, XACT_UNRECORDED), timeline->xmin);
    journal_close(timeline->journal, timeline->next_xid);
    dataset->next_xid = timeline->next_xid;
    dataset->oldest_xid = timeline->workload->first_xid;
    dataset->horizon = timeline->xmin;
    return (struct writer){last, true};
}
