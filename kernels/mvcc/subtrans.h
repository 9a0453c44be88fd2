/* pg_subtrans: each sub-XID's immediate parent. */
#pragma once

#include "mvcc/fault.h"
#include "mvcc/slru.h"
#include "mvcc/xid.h"

#define SUBTRANS_XIDS_PER_PAGE (SLRU_PAGE_BYTES / 4)
#define SUBTRANS_RING_PAGES (UINT32_MAX / SUBTRANS_XIDS_PER_PAGE + 1)

/* A parent gets its XID first. Insisting on that is what makes every climb end. */
static inline bool subtrans_can_be_parent(uint32_t parent, uint32_t xid)
{
    return xid_is_normal(parent) && xid_precedes(parent, xid);
}

/* The parent of a normal XID, or XID_INVALID if it has none or on a fault. */
uint32_t subtrans_parent(const struct slru *subtrans, uint32_t xid, struct fault *fault);

/* The topmost ancestor, or the first one before floor: nothing older is kept. */
uint32_t subtrans_topmost(const struct slru *subtrans, uint32_t xid, uint32_t floor, struct fault *fault);
