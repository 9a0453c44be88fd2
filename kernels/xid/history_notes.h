/* What the history checker's players note down. */
#pragma once

#include "base/random.h"
#include "xid/history.h"

#define HISTORY_PROBES 4u

/*
 * When a call ran: it began after the player's tick number `first` and had returned by number `last`.
 * A tick is a fence, which could hide a missing one, so players leave many out and the span grows.
 */
struct span {
    uint32_t first;
    uint32_t last;
};

struct noted_write {
    uint64_t xid;
    uint64_t top_xid;
    const struct player *player;
    unsigned transaction;
    bool committed;
    struct span ending;
};

enum answer {
    ANSWER_RUNNING,
    ANSWER_COMMITTED,
    ANSWER_ABORTED, /* what a reader would now write into a hint */
};

struct probe {
    uint64_t xid; /* 0 if none was asked */
    enum answer answer;
};

struct noted_snapshot {
    struct xact_snapshot *copy;
    const struct player *player;
    unsigned transaction;
    struct span taking;
    uint32_t live_until;                 /* a tick number */
    struct probe probes[HISTORY_PROBES]; /* asked while it was live */
};

struct noted_horizon {
    uint64_t xid;
    uint32_t known_by; /* a tick number */
};

struct player {
    _Alignas(CACHE_ALIGN) _Atomic uint64_t shown_xid; /* its latest, as if written to a row */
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
    struct player players[];
};

static inline enum answer history_ask(const struct xact_manager *manager,
                                      const struct xact_snapshot *snapshot, uint64_t xid)
{
    if (xact_counts_running(manager, snapshot, xid))
        return ANSWER_RUNNING;
    return xact_log_status(&manager->log, xid) == XACT_COMMITTED ? ANSWER_COMMITTED : ANSWER_ABORTED;
}
