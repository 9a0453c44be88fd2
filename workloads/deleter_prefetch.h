/* Overlaps the cache misses that a page's deleters would take one by one, when the logs are far larger than
 * the caches. */
#pragma once

#include "mvcc/logs.h"
#include "mvcc/page.h"
#include "mvcc/snapshot.h"

/* Inserters mostly rise with their place in a table; in a window this wide, deleters can be anywhere. */
static inline bool deleters_are_far(const struct snapshot *snapshot)
{
    return snapshot_window(snapshot) > 1u << 23;
}

/*
 * Writes the XIDs of the page's deleters, multixact updaters included, to xids[PAGE_LINES_MAX], having
 * prefetched their clog. Returns their count, so that the caller can prefetch its own tables too.
 */
size_t prefetch_deleters(const struct xact_logs *logs, const uint8_t *page, uint32_t *xids);
