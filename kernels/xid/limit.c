/*
 * The ceiling of any design that takes each XID from one counter: a fetch-add, and nothing else.
 *
 * It is not a correct manager. It records no outcome and no running XID, so every snapshot takes every XID
 * allocated so far for aborted.
 */
#include "xid/rivals.h"

struct xid_counter {
    struct xact_manager base;
    _Alignas(CACHE_ALIGN) _Atomic uint64_t next_xid;
};

static size_t counter_bytes(const struct xact_config *config)
{
    (void)config;
    return sizeof(struct xid_counter);
}

static _Atomic uint64_t *next_xid(struct xact_manager *manager)
{
    return &((struct xid_counter *)manager)->next_xid;
}

static void start(struct xact_manager *manager)
{
    store_relaxed(next_xid(manager), manager->config.first_xid);
}

static uint64_t allocate(struct xact_session *session)
{
    return atomic_fetch_add_explicit(next_xid(session->manager), 1, memory_order_relaxed);
}

static uint64_t allocate_child(struct xact_session *session, uint64_t parent)
{
    (void)parent;
    return allocate(session);
}

static void abort_children(struct xact_session *session, unsigned first_child)
{
    (void)session;
    (void)first_child;
}

static void end(struct xact_session *session, enum xact_status status)
{
    (void)session;
    (void)status;
}

static uint64_t oldest_running(struct xact_manager *manager)
{
    return load_relaxed(next_xid(manager));
}

static void take_snapshot(struct xact_session *session, struct xact_snapshot *snapshot)
{
    const uint64_t next = oldest_running(session->manager);

    xact_snapshot_set_bounds(snapshot, next, next);
}

const struct xact_design xact_limit = {
    .session_bytes = CACHE_ALIGN,
    .manager_bytes = counter_bytes,
    .start = start,
    .allocate = allocate,
    .allocate_child = allocate_child,
    .abort_children = abort_children,
    .end = end,
    .take_snapshot = take_snapshot,
    .counts_running = xact_listed_as_running,
    .oldest_running = oldest_running,
};
