/*
 * Allocation by fetch-add, with no lock. The rest is PostgreSQL's protocol.
 *
 * Invariant: a session marks its slot as drawing before it draws, and readers wait until the mark gives way
 * to the XID. The counter carries the mark to whoever draws next, and the array's lock carries it from that
 * one's commit to the snapshot. Without it, a session that stalls after drawing is in no snapshot.
 */
#include "xid/procarray.h"
#include "xid/rivals.h"

ALWAYS_INLINE void mark_allocating(const struct xact_session *session, uint64_t parent)
{
    struct procarray *array = procarray_of(session);
    _Atomic uint16_t *state = &array->child_states[session->index];

    if (parent == 0)
        store_relaxed(&array->slots[session->index], SLOT_ALLOCATING);
    else
        store_relaxed(state, (uint16_t)(load_relaxed(state) | CHILDREN_ALLOCATING));
}

ALWAYS_INLINE uint64_t mark_and_allocate(struct xact_session *session, uint64_t parent)
{
    struct procarray *array = procarray_of(session);
    bool *refused = &((struct procarray_session *)session)->refused;
    uint64_t xid;

    /* A refused draw is wasted. Looking first stops retries from running the counter away. */
    if (UNLIKELY(*refused) && !xact_log_admits(&array->base.log, load_relaxed(&array->next_xid)))
        return 0;
    mark_allocating(session, parent);
    RACE_POINT();
    do
        xid = atomic_fetch_add_explicit(&array->next_xid, 1, memory_order_acq_rel);
    while (UNLIKELY(!xid_is_normal((uint32_t)xid)));
    *refused = !xact_log_admits(&array->base.log, xid);
    xid = *refused ? 0 : xid;
    procarray_publish(session, parent, xid);
    return xid;
}

PROCARRAY_DESIGN(xact_fetch_add, mark_and_allocate, procarray_start);
