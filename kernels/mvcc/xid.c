#include "mvcc/xid.h"

uint64_t xid_widen(uint32_t xid, uint64_t next_full)
{
    uint64_t epoch = next_full >> 32;

    if (!xid_is_normal(xid))
        return xid;
    if (xid > (uint32_t)next_full && epoch > 0)
        epoch--;
    return epoch << 32 | xid;
}

uint32_t xid_before_wraparound(uint32_t oldest_unfrozen, uint32_t margin)
{
    const uint32_t wrap = oldest_unfrozen + (uint32_t)INT32_MAX;
    const uint32_t limit = (xid_is_normal(wrap) ? wrap : wrap + XID_FIRST_NORMAL) - margin;

    return xid_is_normal(limit) ? limit : limit - XID_FIRST_NORMAL;
}
