#include "mvcc/xid.h"

#define WARN_MARGIN 40000000u
#define STOP_MARGIN 3000000u

uint64_t xid_widen(uint32_t xid, uint64_t next_full)
{
    uint64_t epoch = next_full >> 32;

    if (!xid_is_normal(xid))
        return xid;
    if (xid > (uint32_t)next_full && epoch > 0)
        epoch--;
    return epoch << 32 | xid;
}

int32_t xid_age_at(uint32_t xid, uint32_t now)
{
    return xid_is_normal(xid) ? (int32_t)(now - xid) : INT32_MAX;
}

static uint32_t step_up_to_normal(uint32_t limit)
{
    return xid_is_normal(limit) ? limit : limit + XID_FIRST_NORMAL;
}

static uint32_t step_down_to_normal(uint32_t limit)
{
    return xid_is_normal(limit) ? limit : limit - XID_FIRST_NORMAL;
}

struct xid_limits xid_limits_from(uint32_t oldest_unfrozen, uint32_t freeze_max_age)
{
    const uint32_t wrap = step_up_to_normal(oldest_unfrozen + (uint32_t)INT32_MAX);

    return (struct xid_limits){
        .vacuum = step_up_to_normal(oldest_unfrozen + freeze_max_age),
        .warn = step_down_to_normal(wrap - WARN_MARGIN),
        .stop = step_down_to_normal(wrap - STOP_MARGIN),
        .wrap = wrap,
    };
}
