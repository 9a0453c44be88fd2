#include "snapshot/parts.h"

#include "mvcc/subtrans.h"

size_t needs_no_memory(const struct snapshot_request *request)
{
    (void)request;
    return 0;
}

ALWAYS_INLINE uint8_t climb_and_look_up(const struct prepared_snapshot *prepared, uint32_t xid)
{
    if (xid - prepared->xmin >= prepared->window || !xid_is_normal(xid))
        return after_window(prepared, xid);

    struct fault fault = {0};
    const uint32_t topmost = subtrans_topmost(prepared->subtrans, xid, prepared->xmin, &fault);

    return fault.kind != FAULT_NONE ? ANSWER_FAULT : prepared->lookup_topmost(prepared, topmost);
}

uint8_t climb_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return climb_and_look_up(prepared, xid);
}

void climb(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count, uint8_t *running)
{
    lookup_each(climb_and_look_up, prepared, xids, count, running);
}

void climb_before_lookups(struct prepared_snapshot *prepared)
{
    prepared->lookup_topmost = prepared->lookup_one;
    prepared->lookup = climb;
    prepared->lookup_one = climb_one;
}
