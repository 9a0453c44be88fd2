#include "mvcc/subtrans.h"

#include "base/bytes.h"

uint32_t subtrans_parent(const struct slru *subtrans, uint32_t xid, struct fault *fault)
{
    const uint8_t *page = slru_page(subtrans, xid / SUBTRANS_XIDS_PER_PAGE);

    if (page == NULL) {
        fault_raise(fault, FAULT_SUBTRANS_MISSING, xid);
        return XID_INVALID;
    }
    const uint32_t parent = load_u32(page + xid % SUBTRANS_XIDS_PER_PAGE * 4);

    if (parent != XID_INVALID && !subtrans_can_be_parent(parent, xid)) {
        fault_raise(fault, FAULT_SUBTRANS_CYCLE, xid);
        return XID_INVALID;
    }
    return parent;
}

uint32_t subtrans_topmost(const struct slru *subtrans, uint32_t xid, uint32_t floor, struct fault *fault)
{
    while (xid_at_or_after(xid, floor)) {
        const uint32_t parent = subtrans_parent(subtrans, xid, fault);

        if (parent == XID_INVALID)
            break;
        xid = parent;
    }
    return xid;
}
