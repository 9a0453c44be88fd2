/*
 * Estimates how long one backend takes over SELECT count(*) on a capture's pages. A scan is a number of
 * steps, each with a measured time, and each step is charged either to the visible rows or to one cause.
 */
#pragma once

#include "workloads/census.h"

enum step {
    STEP_QUERY,
    STEP_PAGE,
    STEP_PAGE_READ, /* from the operating system's cache into shared buffers */
    STEP_LINE_WITHOUT_TUPLE,
    STEP_ROW,
    STEP_VISIBLE_TEST,
    STEP_HIDDEN_TEST,
    STEP_XID_COMPARED,
    STEP_XID_COMPARED_BY_VECTOR,
    STEP_SUBTRANS_LOOKUP,
    STEP_CLOG_LOOKUP,
    STEP_LOG_READ,
    STEP_MULTIXACT,
    STEP_MULTIXACT_CACHE_ENTRY,
    STEP_MULTIXACT_CACHE_MISS,
    STEP_MULTIXACT_MEMBER,
    STEP_HINT,
    STEP_PAGE_LOGGED, /* to WAL, for its first hint since a checkpoint */
    STEP_TUPLE_PRUNED,
    STEP_COUNT,
};

extern const struct step_time {
    const char *name;
    double ns;
} step_times[STEP_COUNT];

enum cause_kind {
    CAUSE_DEAD_ROWS,
    CAUSE_UNCOMMITTED_ROWS,
    CAUSE_FREE_SPACE, /* empty pages included */
    CAUSE_MULTIXACTS,
    CAUSE_SUBXID_OVERFLOW,
    CAUSE_WIDE_SNAPSHOT,
    CAUSE_UNHINTED,
    CAUSE_KINDS,
};

struct work {
    double steps[STEP_COUNT];
};

struct scan_estimate {
    struct work visible_rows; /* what would remain with every cause removed */
    struct work every_scan[CAUSE_KINDS];
    struct work next_scan_only[CAUSE_KINDS];

    /* How many pages these would fill. */
    double dead_pages;
    double free_pages;
};

struct scan_estimate estimate_scan(const struct capture *capture, const struct census *census);

double work_ms(const struct work *work);

/* The whole of the next scan, or of each one after it. */
struct work scan_work(const struct scan_estimate *estimate, bool next_scan);
