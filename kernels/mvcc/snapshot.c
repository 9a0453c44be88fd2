#include "mvcc/snapshot.h"

#include <stdlib.h>

#include "mvcc/subtrans.h"
#include "mvcc/xid.h"

bool snapshot_counts_running(const struct snapshot *snapshot, const struct slru *subtrans, uint32_t xid,
                             struct fault *fault)
{
    if (xid_precedes(xid, snapshot->xmin))
        return false;
    if (xid_at_or_after(xid, snapshot->xmax))
        return true;
    if (snapshot->overflowed) {
        xid = subtrans_topmost(subtrans, xid, snapshot->xmin, fault);
        if (xid_precedes(xid, snapshot->xmin))
            return false;
    }
    return xid_is_listed(snapshot->subxip, snapshot_searched_subxip(snapshot), xid) ||
           xid_is_listed(snapshot->xip, snapshot_searched_xip(snapshot), xid);
}

void snapshot_free(struct snapshot *snapshot)
{
    free((void *)snapshot->xip);
    free((void *)snapshot->subxip);
    *snapshot = (struct snapshot){0};
}
