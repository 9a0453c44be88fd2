/* The statements that write the table. Rows are numbered from 0 in physical order. */
#pragma once

#include "workloads/simulator/timeline.h"

/* What the simulator knows of a row, apart from its page. */
struct row_note {
    uint8_t fate;
    bool visible; /* to the snapshot, by what has been played so far */
};

struct table {
    const struct workload *workload;
    const struct plan *plan;
    struct timeline *timeline;
    uint8_t *pages;
    struct row_note *notes; /* one a row, zeroed */
    uint32_t *order;        /* room for the plan's changes */

    struct writer writer;
    uint32_t rows_left;    /* before the next transaction begins */
    uint32_t previous_xid; /* the transaction before, which shares this one's rows as a locker */
};

/* Fills the pages, keeping the line after each row that will be updated for its new version. */
void table_load(struct table *table);

/* Locks and updates rows, in random order. */
void table_change(struct table *table);

void table_delete(struct table *table, struct writer deleter);
