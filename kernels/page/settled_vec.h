/*
 * The common case in vector form: tuples that are hinted and older than the snapshot, so that their hints are
 * the whole answer. The tests do not wait for one another, since a mask's latency would set the pace.
 */
#pragma once

#include "mvcc/tuple.h"
#include "simd/vec.h"

/* The sign bit is set if the XID is before `first`, or if the infomask has a bit that makes it not matter. */
ALWAYS_INLINE vec old_or_excused(vec xids, uint32_t first, vec infomask, uint16_t excuse)
{
    return vec_or(vec_minus(xids, first), vec_shift_left(infomask, (unsigned)__builtin_clz(excuse)));
}

/* Of settled lanes, the visible ones. */
ALWAYS_INLINE vmask vec_hinted_live(vmask lanes, vec infomask)
{
    return vec_bits_are(lanes, infomask, HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID,
                        HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID);
}

/* Of the lanes given, those that need the whole rule. */
ALWAYS_INLINE vmask vec_unsettled(vmask lanes, uint32_t oldest_running, vec xmin, vec xmax, vec infomask)
{
    const uint16_t both_committed = HEAP_XMIN_COMMITTED | HEAP_XMAX_COMMITTED;
    const uint16_t not_deleting =
        HEAP_XMAX_INVALID | HEAP_XMAX_IS_MULTI | HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_EXCL_LOCK;
    const vmask deleted = vec_bits_are(ALL_LANES, infomask, both_committed | not_deleting, both_committed);
    const vmask aborted = vec_bits_are(ALL_LANES, infomask, HEAP_XMIN_FROZEN, HEAP_XMIN_INVALID);
    const vec old = vec_and(old_or_excused(xmin, oldest_running, infomask, HEAP_XMIN_INVALID),
                            old_or_excused(xmax, oldest_running, infomask, HEAP_XMAX_INVALID));
    const vmask hinted = mask_or(vec_hinted_live(lanes, infomask), mask_or(deleted, aborted));

    return mask_without(lanes, mask_and(hinted, vec_less_signed(ALL_LANES, old, vec_splat(0))));
}
