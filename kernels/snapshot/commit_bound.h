/*
 * Settles XIDs under an overflowed snapshot with clog, in place of pg_subtrans.
 *
 * An unlisted XID in the window may be a sub-XID of a listed one. But a sub-XID is newer than its top-level
 * transaction, and commits only once that has. So a committed XID that is older than every listed one that
 * has committed by now had already ended when the snapshot was taken.
 *
 * This needs current logs (see struct xact_logs). Listed XIDs commit at any time, so a user takes the bound,
 * then reads hints and statuses, and only then confirms the bound.
 */
#pragma once

#include <stdatomic.h>

#include "clog/parts.h"
#include "mvcc/snapshot.h"

/* An XID's status at this moment, from a host whose clog is not in memory. */
typedef enum xact_status status_reader_fn(void *thread_state, uint32_t xid);

struct status_source {
    const struct clog *clog;
    status_reader_fn *read; /* NULL, or asked about what clog lacks */
    void *thread_state;
};

static inline enum xact_status source_status(const struct status_source *source, uint32_t xid)
{
    const enum xact_status status = clog_peek(source->clog, xid);

    return status_is_final(status) || source->read == NULL ? status : source->read(source->thread_state, xid);
}

/* Threads may share one. XIDs are given as offsets from xmin. */
struct commit_bound {
    _Atomic uint32_t offset; /* the oldest listed XID known to have committed, or else xmax */
    uint32_t xmin;
    uint32_t count;
    uint32_t open[]; /* the listed XIDs before the first bound that had not ended */
};

static inline bool commit_bound_applies(const struct snapshot *snapshot, const struct xact_logs *logs)
{
    return snapshot->overflowed && logs->current;
}

/* A multiple of 64. */
size_t commit_bound_bytes(const struct snapshot *snapshot);

struct commit_bound *commit_bound_make(void *memory, const struct snapshot *snapshot,
                                       const struct status_source *source);

static inline uint32_t commit_bound_take(const struct commit_bound *bound)
{
    return atomic_load_explicit(&bound->offset, memory_order_relaxed);
}

/* The share of the window from the bound on, where every XID needs pg_subtrans. */
static inline float commit_bound_unsettled(const struct commit_bound *bound, uint32_t window)
{
    return 1 - (float)commit_bound_take(bound) / ((float)window + 1);
}

/*
 * Whether a bound that was taken, or a lower one, still holds. If not, lowers it, and what relied on it must
 * be done again.
 */
bool commit_bound_confirm(struct commit_bound *bound, uint32_t taken, const struct status_source *source);
