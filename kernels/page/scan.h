/* What a kernel that works on heap pages sets up once for a snapshot. */
#pragma once

#include "mvcc/visibility.h"
#include "snapshot/kernel.h"

enum scan_needs {
    SCAN_NEEDS_NOTHING,
    SCAN_NEEDS_LOOKUP, /* the running XIDs in a fast structure */
    SCAN_NEEDS_MODEL,  /* scan_request.backend */
};

struct scan_request {
    struct reader reader;
    uint64_t expected_tuples;
    struct model_backend *backend; /* for SCAN_NEEDS_MODEL; belongs to one thread */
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

/* Read-only once prepared, so threads may share one that has no backend. */
struct scan {
    struct reader reader;
    struct running_filter filter;
    struct prepared_snapshot confirmer; /* where the filter is not exact */
    struct model_backend *backend;
};

/* How much memory scan_prepare() needs; it may be 0. */
size_t scan_bytes(enum scan_needs needs, const struct scan_request *request);

/* memory is 64-byte aligned. It, the snapshot and the logs must outlive the scan. Cannot fail. */
void scan_prepare(struct scan *scan, enum scan_needs needs, const struct scan_request *request, void *memory);

/* For where deleters_are_far(): prefetches what the page's deleters need, the filter included. */
void scan_prefetch_deleters(const struct scan *scan, const uint8_t *page);
