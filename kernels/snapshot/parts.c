#include "snapshot/parts.h"

#include "mvcc/subtrans.h"

size_t needs_no_memory(const struct snapshot_request *request)
{
    (void)request;
    return 0;
}

static inline uint8_t climb_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    if (xid - prepared->xmin >= prepared->window || !xid_is_normal(xid))
        return after_window(prepared, xid);

    struct fault fault = {0};
    const uint32_t topmost = subtrans_topmost(prepared->subtrans, xid, prepared->xmin, &fault);

    return fault.kind != FAULT_NONE ? ANSWER_FAULT : prepared->lookup_topmost(prepared, topmost);
}

DEFINE_BATCH_LOOKUP(climb, climb_one)

void climb_before_lookups(struct prepared_snapshot *prepared)
{
    prepared->lookup_topmost = prepared->lookup_one;
    prepared->lookup = climb;
    prepared->lookup_one = climb_one;
}
