/*
 * PostgreSQL's protocol, apart from how the next XID is drawn: that is what its rivals vary.
 *
 * Invariant: an XID that is not after latest_completed has ended, or shows in its session's slot. A draw that
 * lets a later one finish before it has filled its slot breaks this: a snapshot then takes it for aborted.
 * Nobody leaves the running set while a snapshot is built, because leaving takes the array's lock.
 */
#pragma once

#include <pthread.h>

#include "lock/lwlock.h"
#include "lock/mcs.h"
#include "lock/race.h"
#include "lock/ticket.h"
#include "xid/manager.h"

#define procarray_adopt THIS_BUILD(procarray_adopt)
#define procarray_bytes THIS_BUILD(procarray_bytes)
#define procarray_snapshot_room THIS_BUILD(procarray_snapshot_room)
#define procarray_start THIS_BUILD(procarray_start)
#define procarray_abort_children THIS_BUILD(procarray_abort_children)
#define procarray_end THIS_BUILD(procarray_end)
#define procarray_take_snapshot THIS_BUILD(procarray_take_snapshot)
#define procarray_oldest_running THIS_BUILD(procarray_oldest_running)

#define CACHED_SUBXIDS 64u
#define SLRU_BANKS 2u /* a server's, at the stock 128 MB of shared_buffers */

/* A slot's XID, and a bit beside its count of sub-XIDs, that make readers wait for a draw to finish. */
#define SLOT_DRAWING XID_BOOTSTRAP
#define CHILDREN_DRAWING 0x100u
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
    } draw_lock;

    _Alignas(CACHE_ALIGN) struct lwlock lock;
    uint64_t latest_completed;
    uint64_t completions; /* a snapshot that was taken at the same count is still right */
    _Alignas(CACHE_ALIGN) struct lwlock_group leavers;

    struct log_bank clog_banks[SLRU_BANKS];
    struct log_bank subtrans_banks[SLRU_BANKS];
    _Alignas(CACHE_ALIGN) _Atomic uint32_t slots[]; /* dense, by session: the top-level XID, or 0 */
};

struct procarray_session {
    _Alignas(CACHE_ALIGN) struct xact_session base;
    enum xact_status outcome; /* for a group's leader to record */
    bool refused;             /* its last draw met the limit */
    struct mcs_node queue_node;
    _Atomic uint32_t cached[CACHED_SUBXIDS];
};

static inline struct procarray *procarray_of(const struct xact_session *session)
{
    return (struct procarray *)session->manager;
}

/* Shows a drawn XID to snapshots: the top-level one if parent is 0. An XID of 0 only ends the drawing. */
ALWAYS_INLINE void procarray_publish(struct xact_session *session, uint64_t parent, uint64_t xid)
{
    struct procarray *array = procarray_of(session);

    RACE_POINT();
    if (parent == 0) {
        store_relaxed(&array->slots[session->index], (uint32_t)xid);
        return;
    }
    _Atomic uint16_t *state = &array->child_states[session->index];
    unsigned children = load_relaxed(state) & ~CHILDREN_DRAWING;

    if (xid != 0 && children < CACHED_SUBXIDS)
        store_relaxed(&((struct procarray_session *)session)->cached[children++], (uint32_t)xid);
    else if (xid != 0)
        children |= CHILDREN_OVERFLOWED;
    store_release(state, (uint16_t)children);
}

/* Records a new sub-XID's parent, unless the XID is 0, and returns the XID. */
uint64_t procarray_adopt(struct xact_session *session, uint64_t parent, uint64_t xid);

size_t procarray_bytes(const struct xact_config *config);
size_t procarray_snapshot_room(const struct xact_config *config);
void procarray_start(struct xact_manager *manager);
void procarray_abort_children(struct xact_session *session, unsigned first_child);
void procarray_end(struct xact_session *session, enum xact_status status);
void procarray_take_snapshot(struct xact_session *session, struct xact_snapshot *snapshot);
uint64_t procarray_oldest_running(struct xact_manager *manager);

/* Defines a design from uint64_t allocate(session, parent), which draws an XID and publishes it. */
#define PROCARRAY_DESIGN(name, allocate, start_manager)                                                      \
    static uint64_t allocate##_top(struct xact_session *session)                                             \
    {                                                                                                        \
        return allocate(session, 0);                                                                         \
    }                                                                                                        \
    static uint64_t allocate##_child(struct xact_session *session, uint64_t parent)                          \
    {                                                                                                        \
        return procarray_adopt(session, parent, allocate(session, parent));                                  \
    }                                                                                                        \
    const struct xact_design name = {                                                                        \
        .lists_xids = true,                                                                                  \
        .session_bytes = sizeof(struct procarray_session),                                                   \
        .manager_bytes = procarray_bytes,                                                                    \
        .snapshot_room = procarray_snapshot_room,                                                            \
        .start = (start_manager),                                                                            \
        .draw = allocate##_top,                                                                              \
        .draw_child = allocate##_child,                                                                      \
        .abort_children = procarray_abort_children,                                                          \
        .end = procarray_end,                                                                                \
        .take_snapshot = procarray_take_snapshot,                                                            \
        .counts_running = xact_listed_as_running,                                                            \
        .oldest_running = procarray_oldest_running,                                                          \
    }
