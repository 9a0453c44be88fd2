/* Tuple visibility under an MVCC snapshot: the answers that every kernel must give. */
#pragma once

#include "mvcc/page.h"
#include "mvcc/reader.h"

/* What became of the transaction that inserted, or that deleted, a tuple. */
enum outcome {
    OUTCOME_NOT_ASKED, /* a deleter, where the inserter already hid the tuple */
    OUTCOME_ABSENT,    /* no deleter */
    OUTCOME_LOCKED,    /* xmax only locks the row */
    OUTCOME_FROZEN,
    OUTCOME_COMMITTED,
    OUTCOME_ABORTED, /* or crashed */
    OUTCOME_RUNNING, /* as far as the snapshot knows */
    OUTCOME_OWN_EARLIER,
    OUTCOME_OWN_LATER,  /* the reader's current command or a later one */
    OUTCOME_MOVED_AWAY, /* a VACUUM FULL from before 9.0 left the live copy elsewhere */
    OUTCOME_MOVED_HERE,
};

struct verdict {
    bool visible;
    uint8_t inserter; /* enum outcome */
    uint8_t deleter;
    bool presumed;      /* logs that may be stale had no status, so a crash was presumed but not hinted */
    uint16_t new_hints; /* the infomask bits that a server sets, once commits are flushed */
};

/* The verdict means nothing if *fault is raised. The tuple is not changed. */
struct verdict tuple_judge(const struct reader *reader, const uint8_t *tuple, struct fault *fault);

/* Whether a scan takes every tuple on the page untested. A standby cannot trust the flag. */
static inline bool page_skips_tests(const uint8_t *page, const struct snapshot *snapshot)
{
    return page_is_all_visible(page) && !snapshot->in_recovery;
}

/*
 * Scans a page that has passed page_check(): sets its hints, writes its visible line numbers in order to
 * lines[PAGE_LINES_ROOM] and returns their count. *fault must be clear; if it is raised, the result is -1.
 */
int page_visible_lines(const struct reader *reader, uint8_t *page, uint16_t *lines, struct fault *fault);
