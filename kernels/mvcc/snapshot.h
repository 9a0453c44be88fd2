/* Snapshots: which transactions count as still running. */
#pragma once

#include "mvcc/fault.h"
#include "mvcc/slru.h"
#include "mvcc/xid.h"

#define SNAPSHOT_XIDS_MAX (1u << 24) /* in xip, and in subxip */

/* Read-only once built, so threads may share it. xmin and xmax are normal and less than 2^31 apart. */
struct snapshot {
    uint32_t xmin;       /* every XID before this one has ended */
    uint32_t xmax;       /* this XID and all later ones count as running */
    const uint32_t *xip; /* running top-level XIDs in [xmin, xmax), in any order */
    size_t xip_count;
    const uint32_t *subxip; /* their sub-XIDs, in any order and not trimmed to xmax */
    size_t subxip_count;
    bool overflowed;  /* some sub-XIDs are known only to pg_subtrans */
    bool in_recovery; /* taken on a standby: top-level XIDs are in subxip too, and xip is unused */
};

static inline uint32_t snapshot_window(const struct snapshot *snapshot)
{
    return snapshot->xmax - snapshot->xmin;
}

/* What every kernel takes for granted of a snapshot. */
static inline bool snapshot_is_well_formed(const struct snapshot *snapshot)
{
    return xid_is_normal(snapshot->xmin) && xid_is_normal(snapshot->xmax) &&
           snapshot_window(snapshot) <= INT32_MAX && snapshot->xip_count <= SNAPSHOT_XIDS_MAX &&
           snapshot->subxip_count <= SNAPSHOT_XIDS_MAX;
}

/* How many entries of xip a lookup consults. */
static inline size_t snapshot_searched_xip(const struct snapshot *snapshot)
{
    return snapshot->in_recovery ? 0 : snapshot->xip_count;
}

/* How many entries of subxip a lookup consults. */
static inline size_t snapshot_searched_subxip(const struct snapshot *snapshot)
{
    return snapshot->in_recovery || !snapshot->overflowed ? snapshot->subxip_count : 0;
}

/* As XidInMVCCSnapshot. It says nothing of commit or abort. */
bool snapshot_counts_running(const struct snapshot *snapshot, const struct slru *subtrans, uint32_t xid,
                             struct fault *fault);

/* Frees xip and subxip, for a snapshot whose arrays came from malloc(), and leaves it empty. */
void snapshot_free(struct snapshot *snapshot);
