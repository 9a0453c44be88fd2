/* What snapshot kernels share. They key their structures by offset: an XID's distance from xmin. */
#pragma once

#include <assert.h>

#include "mvcc/xid.h"
#include "snapshot/kernel.h"

/* Larger than any offset in a window. */
#define NO_OFFSET UINT32_MAX

/* Lookups that take several passes work on this many XIDs at a time. */
#define STAGE_XIDS 256u

/* No more offsets than this are listed. */
static inline size_t listed_count(const struct snapshot *snapshot)
{
    return snapshot_searched_xip(snapshot) + snapshot_searched_subxip(snapshot);
}

/* Calls add() with the offset of each listed XID in the window. Some may come twice. */
ALWAYS_INLINE void each_listed(const struct snapshot *snapshot, void (*add)(void *target, uint32_t offset),
                               void *target)
{
    const struct snapshot copy = *snapshot;
    const uint32_t window = snapshot_window(&copy);

    for (size_t i = 0; i < snapshot_searched_xip(&copy); i++)
        if (LIKELY(copy.xip[i] - copy.xmin < window))
            add(target, copy.xip[i] - copy.xmin);
    for (size_t i = 0; i < snapshot_searched_subxip(&copy); i++)
        if (LIKELY(copy.subxip[i] - copy.xmin < window))
            add(target, copy.subxip[i] - copy.xmin);
}

size_t needs_no_memory(const struct snapshot_request *request);

/* For lookups that deal with sub-XIDs themselves. */
static inline void prepare_complete(struct prepared_snapshot *prepared,
                                    const struct snapshot_request *request, snapshot_lookup_fn *lookup,
                                    snapshot_lookup_one_fn *lookup_one)
{
    assert(snapshot_is_well_formed(request->snapshot));
    prepared->lookup = lookup;
    prepared->lookup_one = lookup_one;
    prepared->xmin = request->snapshot->xmin;
    prepared->window = snapshot_window(request->snapshot);
    prepared->snapshot = request->snapshot;
    prepared->subtrans = &request->logs->subtrans;
}

/* Makes every lookup climb pg_subtrans to the top-level XID first, by these two. */
void climb_before_lookups(struct prepared_snapshot *prepared);
snapshot_lookup_fn climb;
snapshot_lookup_one_fn climb_one;

/* For lookups that know only the listed XIDs. */
static inline void prepare_listed(struct prepared_snapshot *prepared, const struct snapshot_request *request,
                                  snapshot_lookup_fn *lookup, snapshot_lookup_one_fn *lookup_one)
{
    prepare_complete(prepared, request, lookup, lookup_one);
    if (request->snapshot->overflowed)
        climb_before_lookups(prepared);
}

/* 1 if an XID is xmax or later, else 0. */
ALWAYS_INLINE uint8_t after_window(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return ((int32_t)(xid - prepared->xmin) >= (int32_t)prepared->window) & xid_is_normal(xid);
}

/* One lookup, given a search of the window. */
ALWAYS_INLINE uint8_t lookup_with(bool (*listed)(const struct prepared_snapshot *prepared, uint32_t offset),
                                  const struct prepared_snapshot *prepared, uint32_t xid)
{
    const uint32_t offset = xid - prepared->xmin;

    return offset < prepared->window ? listed(prepared, offset) : after_window(prepared, xid);
}

/* A batch, given an inline single lookup. */
ALWAYS_INLINE void lookup_each(snapshot_lookup_one_fn *lookup_one, const struct prepared_snapshot *prepared,
                               const uint32_t *xids, size_t count, uint8_t *restrict running)
{
    for (size_t i = 0; i < count; i++)
        running[i] = lookup_one(prepared, xids[i]);
}

#define DEFINE_BATCH_LOOKUP(name, lookup_one)                                                                \
    static void name(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,           \
                     uint8_t *restrict running)                                                              \
    {                                                                                                        \
        lookup_each(lookup_one, prepared, xids, count, running);                                             \
    }
