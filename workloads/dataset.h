/* One input for the kernels: a table's pages, the cluster's logs, and a snapshot to read them with. */
#pragma once

#include "mvcc/page.h"
#include "mvcc/reader.h"
#include "mvcc/vacuum.h"

struct dataset {
    struct snapshot snapshot;
    struct xact_logs logs;
    uint8_t *pages; /* page_count pages that pass page_check(), aligned to 4 KiB; NULL if not loaded */
    size_t page_count;
    uint32_t first_block;

    /* XID_INVALID where unknown. */
    uint32_t next_xid;
    uint32_t oldest_xid; /* the cluster's oldest unfrozen XID */
    uint32_t horizon;    /* vacuum's */

    struct dataset_storage *storage; /* owns what the pointers above borrow */
};

static inline struct reader dataset_reader(const struct dataset *dataset)
{
    return (struct reader){.snapshot = &dataset->snapshot, .logs = &dataset->logs};
}

/* Where the horizon is unknown, the snapshot's xmin stands in. The freeze limit follows default settings. */
struct vacuum_cutoffs dataset_vacuum_cutoffs(const struct dataset *dataset);

/* Of the snapshot, logs and pages: equal for the same input on any host. */
uint64_t dataset_fingerprint(const struct dataset *dataset);

/* Gives the dataset its own copy of a snapshot, in place of the one that it has. */
bool dataset_copy_snapshot(struct dataset *dataset, const struct snapshot *snapshot, struct error *err);

/* Also takes a zeroed dataset. */
void dataset_free(struct dataset *dataset);
