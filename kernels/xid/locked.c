/*
 * PostgreSQL's allocation, under each of five locks. With the LWLock it is `pg-model`.
 *
 * Invariant: an XID is in its slot before the lock is released, so before any later XID exists. Publishing
 * after the release would let a later XID commit first, and a snapshot pass over this one.
 */
#include "xid/designs.h"
#include "xid/procarray.h"

ALWAYS_INLINE uint64_t draw_while_locked(struct xact_session *session, uint64_t parent)
{
    struct procarray *array = procarray_of(session);
    const uint64_t xid = load_relaxed(&array->next_xid);

    if (UNLIKELY(!xact_log_admits(&array->base.log, xid)))
        return 0;
    store_relaxed(&array->next_xid, full_xid_next(xid));
    procarray_publish(session, parent, xid);
    return xid;
}

ALWAYS_INLINE uint64_t under_lwlock(struct xact_session *session, uint64_t parent)
{
    struct lwlock *lock = &procarray_of(session)->draw_lock.lwlock;

    lwlock_acquire(lock, LWLOCK_EXCLUSIVE);
    const uint64_t xid = draw_while_locked(session, parent);

    lwlock_release(lock, LWLOCK_EXCLUSIVE);
    return xid;
}

ALWAYS_INLINE uint64_t under_mutex(struct xact_session *session, uint64_t parent)
{
    pthread_mutex_t *lock = &procarray_of(session)->draw_lock.mutex;

    pthread_mutex_lock(lock);
    const uint64_t xid = draw_while_locked(session, parent);

    pthread_mutex_unlock(lock);
    return xid;
}

ALWAYS_INLINE uint64_t under_tas(struct xact_session *session, uint64_t parent)
{
    struct tas_lock *lock = &procarray_of(session)->draw_lock.tas;

    tas_acquire(lock);
    const uint64_t xid = draw_while_locked(session, parent);

    tas_release(lock);
    return xid;
}

ALWAYS_INLINE uint64_t under_ticket(struct xact_session *session, uint64_t parent)
{
    struct ticket_lock *lock = &procarray_of(session)->draw_lock.ticket;

    ticket_acquire(lock);
    const uint64_t xid = draw_while_locked(session, parent);

    ticket_release(lock);
    return xid;
}

ALWAYS_INLINE uint64_t under_mcs(struct xact_session *session, uint64_t parent)
{
    struct mcs_lock *lock = &procarray_of(session)->draw_lock.mcs;
    struct mcs_node *node = &((struct procarray_session *)session)->queue_node;

    mcs_acquire(lock, node);
    const uint64_t xid = draw_while_locked(session, parent);

    mcs_release(lock, node);
    return xid;
}

static void start_with_mutex(struct xact_manager *manager)
{
    procarray_start(manager);
    pthread_mutex_init(&((struct procarray *)manager)->draw_lock.mutex, NULL);
}

PROCARRAY_DESIGN(THIS_BUILD(xact_pg_model), under_lwlock, procarray_start);
PROCARRAY_DESIGN(THIS_BUILD(xact_mutex), under_mutex, start_with_mutex);
PROCARRAY_DESIGN(THIS_BUILD(xact_spinlock), under_tas, procarray_start);
PROCARRAY_DESIGN(THIS_BUILD(xact_ticket), under_ticket, procarray_start);
PROCARRAY_DESIGN(THIS_BUILD(xact_mcs), under_mcs, procarray_start);
