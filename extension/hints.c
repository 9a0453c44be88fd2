/*
 * A commit hint must not reach the disk before the commit's WAL record, or a crash would leave a lost
 * transaction's rows visible. That holds if the record is flushed already, or if it is no later than the
 * page's LSN, up to which the server flushes WAL before it writes the page. An abort hint is always safe.
 */
#include "hints.h"

#include <access/xlog.h>

#include "page/host.h"

/* What is known of one page: commits up to `safe` may be hinted, and those from `unsafe` on may not. */
struct flush_limits {
    XLogRecPtr safe;
    XLogRecPtr unsafe;
};

static bool may_hint_commit(struct flush_limits *limits, XLogRecPtr commit_lsn)
{
    if (commit_lsn > limits->safe && commit_lsn < limits->unsafe)
        *(XLogNeedsFlush(commit_lsn) ? &limits->unsafe : &limits->safe) = commit_lsn;
    return commit_lsn <= limits->safe;
}

/* Returns whether it stored any. */
static bool store_safe_hints(uint8_t *page, const struct page_answer *answer, struct statuses *statuses,
                             struct flush_limits *limits)
{
    bool stored = false;

    for (size_t i = 0; i < answer->hint_count; i++) {
        uint8_t *tuple = page + answer->hints[i].offset;
        unsigned bits = answer->hints[i].bits;

        if ((bits & HEAP_XMIN_COMMITTED) &&
            !may_hint_commit(limits, statuses_look_up(statuses, tuple_xmin(tuple)).commit_lsn))
            bits &= ~HEAP_XMIN_COMMITTED;
        if ((bits & HEAP_XMAX_COMMITTED) &&
            !may_hint_commit(limits, statuses_look_up(statuses, tuple_xmax(tuple)).commit_lsn))
            bits &= ~HEAP_XMAX_COMMITTED;
        if (bits != 0) {
            tuple_add_hints(tuple, bits);
            stored = true;
        }
    }
    return stored;
}

void hints_store(Buffer buffer, const struct page_answer *answer, struct statuses *statuses)
{
    uint8_t *page = (uint8_t *)BufferGetPage(buffer);
    struct flush_limits limits = {.safe = PG_UINT64_MAX, .unsafe = PG_UINT64_MAX};

    /* Temporary and unlogged tables do not outlive a crash. */
    if (statuses->greatest_lsn != InvalidXLogRecPtr && BufferIsPermanent(buffer))
        limits.safe = BufferGetLSNAtomic(buffer);
    if (may_hint_commit(&limits, statuses->greatest_lsn))
        page_store_hints(page, answer);
    else if (!store_safe_hints(page, answer, statuses, &limits))
        return;
    MarkBufferDirtyHint(buffer, true);
}
