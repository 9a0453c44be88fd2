/* Lists a page's visible tuples, with the kernel wherever that pays and with the server's test elsewhere. */
#pragma once

#include "back_off.h"
#include "tuple.h"

/* What this process has done since it started, for visscan.report. */
extern struct counters {
    uint64 pages;
    uint64 kernel_pages;
    uint64 server_tuples; /* given to HeapTupleSatisfiesVisibility() to decide */
    uint64 counted_rows;
} counters;

/* What a query's scans share: the kernel's tables for its snapshot, which are made once they would pay. */
struct judge;

/* It lives in the current memory context. The snapshot must live as long. */
struct judge *judge_create(Snapshot snapshot);

/* One scan's use of a judge. The other fields start as zero, and last through rescans. */
struct judged_scan {
    struct judge *judge;
    Snapshot snapshot;     /* the scan's, once it is known to say the same as the judge's */
    unsigned sparse_pages; /* how many pages in a row have had only a line or two */
    struct back_off back_off;
};

/* Fills rs_vistuples from the page in rs_cbuf, which is pinned and not locked, and returns their number. */
unsigned judge_page(struct judged_scan *scan, HeapScanDesc heap);

/* Whether the server's own code should return the rest of the scan's rows. */
bool judge_gives_up(const struct judged_scan *scan);
