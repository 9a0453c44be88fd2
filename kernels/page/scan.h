/* What a kernel that works on heap pages sets up once for a snapshot. */
#pragma once

#include "mvcc/visibility.h"
#include "snapshot/kernel.h"

struct scan_request {
    struct reader reader;
    uint64_t expected_tuples;
    void *thread_state; /* for a kernel that keeps some between pages; otherwise NULL */
};

/*
 * A bitmap of the snapshot's window, in which a clear bit means "ended". A window too wide to repay a bit an
 * XID is folded onto fewer, and then a set bit means only "perhaps running".
 */
struct running_filter {
    const uint32_t *words;
    uint32_t word_count;
    uint32_t fold; /* an offset from xmin, ANDed with this, is a bit's number */
    uint32_t xmin;
    uint32_t window;
    bool exact;
};

/* Read-only once prepared, so threads may share one that has no thread_state. */
struct scan {
    struct reader reader;
    struct running_filter filter;
    struct prepared_snapshot confirmer; /* where the filter is not exact */
    void *thread_state;
};

struct scan_setup {
    /* How much memory prepare() needs; it may be 0. */
    size_t (*bytes)(const struct scan_request *request);
    /* memory is 64-byte aligned. It, the snapshot and the logs must outlive the scan. Cannot fail. */
    void (*prepare)(struct scan *scan, const struct scan_request *request, void *memory);
};

/* Prepares nothing: the scan has no filter. */
extern const struct scan_setup scan_plain;
/* Puts the running XIDs in a filter. */
extern const struct scan_setup scan_filtered;

/* For where deleters_are_far(): prefetches what the page's deleters need, the filter included. */
void scan_prefetch_deleters(const struct scan *scan, const uint8_t *page);
