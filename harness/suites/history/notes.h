/* What the history checker's threads note down. */
#pragma once

#include "base/random.h"
#include "history/history.h"

#define HISTORY_PROBES 4u

/*
 * A tick is one increment of the history's shared clock. A call began after its thread's tick number `first`
 * and had returned by number `last`. A tick is also a fence, and could hide one that a manager lacks, so
 * threads leave many ticks out, which only widens the range.
 */
struct tick_range {
    uint32_t first;
    uint32_t last;
};

struct noted_write {
    uint64_t xid;
    uint64_t top_xid;
    const struct history_thread *thread;
    unsigned transaction;
    bool committed;
    struct tick_range ending;
};

enum seen_as {
    SEEN_RUNNING,
    SEEN_COMMITTED,
    SEEN_ABORTED, /* what a reader would now write into a hint */
};

/* What a live snapshot said of another thread's latest XID. */
struct probe {
    uint64_t xid; /* 0 if none was asked */
    enum seen_as answer;
};

struct noted_snapshot {
    struct xact_snapshot *copy;
    const struct history_thread *thread;
    unsigned transaction;
    struct tick_range taking;
    uint32_t live_until;                 /* a tick number */
    struct probe probes[HISTORY_PROBES]; /* asked while it was live */
};

struct noted_horizon {
    uint64_t xid;
    uint32_t known_by; /* a tick number */
};

struct history_thread {
    _Alignas(CACHE_ALIGN) _Atomic uint64_t shown_xid; /* its latest XID, as if written to a row */
    struct history *history;
    struct xact_session *session;
    struct xact_snapshot *snapshot;
    struct noted_snapshot *live;
    struct rng rng;
    unsigned transaction;
    bool out_of_memory;

    uint64_t *ticks; /* readings of the history's clock */
    struct noted_write *writes;
    struct noted_snapshot *snapshots;
    struct noted_horizon *horizons;
    uint32_t tick_count;
    size_t write_count;
    size_t snapshot_count;
    size_t horizon_count;
};

struct history {
    struct history_plan plan;
    struct xact_manager *manager;
    _Atomic unsigned arrived;
    _Atomic uint64_t clock;
    struct history_thread threads[];
};

static inline enum seen_as history_ask(const struct xact_manager *manager,
                                       const struct xact_snapshot *snapshot, uint64_t xid)
{
    if (xact_counts_running(manager, snapshot, xid))
        return SEEN_RUNNING;
    return xact_log_status(&manager->log, xid) == XACT_COMMITTED ? SEEN_COMMITTED : SEEN_ABORTED;
}
