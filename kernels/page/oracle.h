/* Answers the rules' questions from a struct scan: from its tables and from the flat clog. */
#pragma once

#include "page/scan.h"

ALWAYS_INLINE bool tuned_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;
    uint32_t offset = xid - scan->xmin;

    if (offset >= scan->window || !xid_is_normal(xid))
        return ((int32_t)offset >= 0) & xid_is_normal(xid);
    if ((int32_t)offset >= scan->recent.first_offset)
        return recent_state(&scan->recent, xid) == STATE_RUNNING;
    if (scan->hides_subxids)
        offset = subtrans_topmost(&scan->reader.logs->subtrans, xid, scan->xmin, fault) - scan->xmin;
    return offset < scan->window && older_is_listed(&scan->older, offset);
}

ALWAYS_INLINE bool tuned_committed(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;
    const enum xact_status status = clog_peek(&scan->reader.logs->clog, xid);

    return LIKELY(status_is_final(status)) ? status & XACT_COMMITTED
                                           : reader_sees_committed(scan, xid, fault);
}

#define TUNED_ORACLE ((struct xact_oracle){tuned_running, tuned_committed, reader_finds_updater})
