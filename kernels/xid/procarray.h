/*
 * PostgreSQL's protocol, apart from how the next XID is allocated: that is what its rivals vary.
 *
 * Invariant: an XID that is not after latest_completed has ended, or is in its session's slot. If a later XID
 * could commit before this one had reached its slot, a snapshot would take this one for aborted. No
 * transaction leaves the running set while a snapshot is built, because leaving takes the array's lock.
 */
#pragma once

#include <pthread.h>

#include "lock/lwlock.h"
#include "lock/mcs.h"
#include "lock/race.h"
#include "lock/ticket.h"
#include "xid/manager.h"

#define CACHED_SUBXIDS 64u
#define SLRU_BANKS 2u /* a server's, at the stock 128 MB of shared_buffers */

/* The first two marks, in a slot and in a child state, make snapshots wait for an allocation to finish. */
#define SLOT_ALLOCATING XID_BOOTSTRAP
#define CHILDREN_ALLOCATING 0x100u
#define CHILDREN_OVERFLOWED 0x80u

struct log_bank {
    _Alignas(CACHE_ALIGN) struct lwlock lock;
    struct lwlock_group group;
};

struct procarray {
    struct xact_manager base;
    _Atomic uint16_t *child_states; /* dense, by session: how many sub-XIDs are cached, and the bits above */

    _Alignas(CACHE_ALIGN) _Atomic uint64_t next_xid;
    union {
        struct lwlock lwlock;
        pthread_mutex_t mutex;
        struct tas_lock tas;
        struct ticket_lock ticket;
        struct mcs_lock mcs;
    } xid_gen_lock;

    _Alignas(CACHE_ALIGN) struct lwlock lock;
    uint64_t latest_completed;
    uint64_t completions; /* a snapshot that was taken at the same count is still right */
    _Alignas(CACHE_ALIGN) struct lwlock_group clear_group;

    struct log_bank clog_banks[SLRU_BANKS];
    struct log_bank subtrans_banks[SLRU_BANKS];
    _Alignas(CACHE_ALIGN) _Atomic uint32_t slots[]; /* dense, by session: the top-level XID, or 0 */
};

struct procarray_session {
    _Alignas(CACHE_ALIGN) struct xact_session base;
    enum xact_status outcome; /* for a group's leader to record */
    bool refused;             /* its last allocation met the limit */
    struct mcs_node queue_node;
    _Atomic uint32_t cached[CACHED_SUBXIDS];
};

static inline struct procarray *procarray_of(const struct xact_session *session)
{
    return (struct procarray *)session->manager;
}

/* Publishes a new XID to snapshots: the top-level one if parent is 0. An XID of 0 only clears the mark. */
ALWAYS_INLINE void procarray_publish(struct xact_session *session, uint64_t parent, uint64_t xid)
{
    struct procarray *array = procarray_of(session);

    RACE_POINT();
    if (parent == 0) {
        store_relaxed(&array->slots[session->index], (uint32_t)xid);
        return;
    }
    _Atomic uint16_t *state = &array->child_states[session->index];
    unsigned children = load_relaxed(state) & ~CHILDREN_ALLOCATING;

    if (xid != 0 && children < CACHED_SUBXIDS)
        store_relaxed(&((struct procarray_session *)session)->cached[children++], (uint32_t)xid);
    else if (xid != 0)
        children |= CHILDREN_OVERFLOWED;
    store_release(state, (uint16_t)children);
}

/* Records a new sub-XID's parent, unless the XID is 0, and returns the XID. */
uint64_t procarray_set_parent(struct xact_session *session, uint64_t parent, uint64_t xid);

size_t procarray_bytes(const struct xact_config *config);
size_t procarray_snapshot_bytes(const struct xact_config *config);
void procarray_start(struct xact_manager *manager);
void procarray_abort_children(struct xact_session *session, unsigned first_child);
void procarray_end(struct xact_session *session, enum xact_status status);
void procarray_take_snapshot(struct xact_session *session, struct xact_snapshot *snapshot);
uint64_t procarray_oldest_running(struct xact_manager *manager);
enum xact_status procarray_read_status(struct xact_manager *manager, uint64_t xid);

/* Defines a design from uint64_t new_xid(session, parent), which allocates an XID and publishes it. */
#define PROCARRAY_DESIGN(name, new_xid, start_manager)                                                       \
    static uint64_t new_xid##_top(struct xact_session *session)                                              \
    {                                                                                                        \
        return new_xid(session, 0);                                                                          \
    }                                                                                                        \
    static uint64_t new_xid##_child(struct xact_session *session, uint64_t parent)                           \
    {                                                                                                        \
        return procarray_set_parent(session, parent, new_xid(session, parent));                              \
    }                                                                                                        \
    const struct xact_design name = {                                                                        \
        .lists_xids = true,                                                                                  \
        .session_bytes = sizeof(struct procarray_session),                                                   \
        .manager_bytes = procarray_bytes,                                                                    \
        .snapshot_bytes = procarray_snapshot_bytes,                                                          \
        .start = (start_manager),                                                                            \
        .allocate = new_xid##_top,                                                                           \
        .allocate_child = new_xid##_child,                                                                   \
        .abort_children = procarray_abort_children,                                                          \
        .end = procarray_end,                                                                                \
        .take_snapshot = procarray_take_snapshot,                                                            \
        .counts_running = xact_listed_as_running,                                                            \
        .oldest_running = procarray_oldest_running,                                                          \
        .read_status = procarray_read_status,                                                                \
    }
