/* Transaction IDs: 32-bit values on a ring, and their 64-bit "full" form. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XID_INVALID 0u
#define XID_BOOTSTRAP 1u
#define XID_FROZEN 2u
#define XID_FIRST_NORMAL 3u
#define XID_STOP_MARGIN 3000000u
#define XID_DEFAULT_FREEZE_MIN_AGE 50000000u

static inline bool xid_is_normal(uint32_t xid)
{
    return xid >= XID_FIRST_NORMAL;
}

/* Not transitive around the ring: to sort, use the distance from a base. */
static inline bool xid_precedes(uint32_t a, uint32_t b)
{
    if (!xid_is_normal(a) || !xid_is_normal(b))
        return a < b;
    return (int32_t)(a - b) < 0;
}

static inline bool xid_at_or_after(uint32_t a, uint32_t b)
{
    return !xid_precedes(a, b);
}

static inline uint64_t full_xid_next(uint64_t full)
{
    do
        full++;
    while (!xid_is_normal((uint32_t)full));
    return full;
}

static inline uint32_t xid_next(uint32_t xid)
{
    return (uint32_t)full_xid_next(xid);
}

static inline bool xid_is_listed(const uint32_t *xids, size_t count, uint32_t xid)
{
    for (size_t i = 0; i < count; i++)
        if (xids[i] == xid)
            return true;
    return false;
}

/* The full form of an XID that is not after next_full. */
uint64_t xid_widen(uint32_t xid, uint64_t next_full);

/*
 * The XID that comes `margin` before wraparound, at which the oldest unfrozen XID would start to look new.
 * The server refuses to assign XIDs from XID_STOP_MARGIN on.
 */
uint32_t xid_before_wraparound(uint32_t oldest_unfrozen, uint32_t margin);
