/* Each of these holds every kernel that this CPU can run against the reference, and aborts if one differs. */
#pragma once

#include "mvcc/vacuum.h"

/* The snapshot and clog kernels, on XIDs around those that the snapshot names. */
void agree_on_lookups(const struct snapshot *snapshot, const struct xact_logs *logs);

/* The same in a cluster that has no sub-XIDs. */
void agree_on_bare_snapshot(const struct snapshot *snapshot);

/* The kernels that take a checked page. False if they agree that the logs do not cover it. */
bool agree_on_page(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                   uint64_t expected_tuples);
