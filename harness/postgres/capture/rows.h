/* Copies a range of a table's pages, and the server's own list of the rows visible on them. */
#pragma once

#include "postgres/capture/lock.h"
#include "postgres/capture/segments.h"

struct block_range {
    struct table_lock *lock;
    const struct staging *staging;
    uint32_t first_block;
    uint32_t page_count;
};

/* Writes `heap`, holding nothing but headers and line pointers, and notes the segments that it needs. */
bool rows_copy_pages(const struct block_range *range, const struct snapshot *snapshot,
                     struct segment_needs *needs, struct error *err);

/* Writes `expected.ctid`. This scan sets hints and prunes, so it must come after the pages. */
bool rows_copy_visible(const struct block_range *range, uint64_t *row_count, struct error *err);
