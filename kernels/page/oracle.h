/* Answers the rules' questions from a struct scan: from its filter and from the flat clog. */
#pragma once

#include "clog/parts.h"
#include "page/scan.h"
#include "snapshot/window_map.h"

ALWAYS_INLINE bool tuned_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;
    const struct running_filter *filter = &scan->filter;
    const uint32_t offset = xid - filter->xmin;

    if (offset >= filter->window)
        return ((int32_t)offset >= 0) & xid_is_normal(xid);
    const bool flagged = bitmap_has(filter->words, offset & filter->fold);

    if (LIKELY(filter->exact) || !flagged)
        return flagged;
    const uint8_t answer = scan->confirmer.lookup_one(&scan->confirmer, xid);

    return answer == ANSWER_FAULT ? reader_sees_running(scan, xid, fault) : answer;
}

ALWAYS_INLINE bool tuned_committed(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;
    const enum xact_status status = clog_peek(&scan->reader.logs->clog, xid);

    return LIKELY(status_is_final(status)) ? status & XACT_COMMITTED
                                           : reader_sees_committed(scan, xid, fault);
}

#define TUNED_ORACLE ((struct xact_oracle){tuned_running, tuned_committed, reader_finds_updater})
