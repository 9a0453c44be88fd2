/* One input for the kernels: a table's pages, the cluster's logs, and a snapshot to read them with. */
#pragma once

#include "mvcc/page.h"
#include "mvcc/reader.h"
#include "mvcc/vacuum.h"

struct scene {
    struct snapshot snapshot;
    struct xact_logs logs;
    uint8_t *pages; /* page_count pages that pass page_check(), aligned to 4 KiB; NULL if not loaded */
    size_t page_count;
    uint32_t first_block;

    /* XID_INVALID where unknown. */
    uint32_t next_xid;
    uint32_t oldest_xid; /* the cluster's oldest unfrozen XID */
    uint32_t horizon;    /* vacuum's */

    struct scene_storage *storage; /* owns what the pointers above borrow */
};

static inline struct reader scene_reader(const struct scene *scene)
{
    return (struct reader){.snapshot = &scene->snapshot, .logs = &scene->logs};
}

/* Where the horizon is unknown, the snapshot's xmin stands in. The freeze limit follows default settings. */
struct vacuum_cutoffs scene_vacuum_cutoffs(const struct scene *scene);

/* Of the snapshot, logs and pages: equal for the same input on any host. */
uint64_t scene_fingerprint(const struct scene *scene);

/* Gives the scene its own copy of a snapshot, in place of the one that it has. */
bool scene_copy_snapshot(struct scene *scene, const struct snapshot *snapshot, struct error *err);

/* Also takes a zeroed scene. */
void scene_free(struct scene *scene);
