/* The server's own state, as the module's other files need it. A failure raises the server's error. */
#pragma once

#include <postgres.h>

#include <access/heapam.h>
#include <storage/bufmgr.h>
#include <utils/rel.h>

#include "workloads/dataset.h"

/* A dataset as the server holds it, and a copy of it for our kernels. */
struct backend_dataset {
    struct dataset dataset;
    SnapshotData snapshot;
    Relation relation; /* NULL for an input without pages */
    Buffer *buffers;   /* pinned, one for each of the dataset's pages */
};

void backend_require(bool done, const struct error *err);

/* Writes the logs out, so that their files are current, and WAL, so that no hint has to wait for it. */
void backend_flush(void);

/* table may be InvalidOid. Call backend_flush() first. The snapshot's arrays are copied. */
void backend_dataset_open(struct backend_dataset *input, const struct snapshot *snapshot, Oid table);
void backend_dataset_close(struct backend_dataset *input);

/* Takes the hints off our copy of the pages, as if nobody had read them. */
void backend_dataset_forget_hints(struct backend_dataset *input);

/* What heap_prepare_pagescan() does once the page is pruned and locked, outside serializable isolation. */
int backend_visible_lines(struct backend_dataset *input, size_t index, uint16_t *lines);

/* The server's class for each line, as page_vacuum_answers() writes them but without VACUUM_FREEZABLE. */
int backend_vacuum_classes(const struct backend_dataset *input, size_t index, uint8_t *classes);
