/* Copies what decides a table's visibility, and none of its contents, from a live server. */
#pragma once

#include "base/error.h"

#define CAPTURE_COST                                                                                         \
    "This costs the server one checkpoint, holds vacuum back meanwhile, pulls the pages into the cache,\n"   \
    "and runs one scan that sets hint bits and may write the table's size in WAL, so a second capture\n"     \
    "will differ."

#define BLOCK_NUMBER_MAX (UINT32_MAX - 1)

struct capture_request {
    const char *conninfo; /* NULL for libpq's defaults */
    const char *table;    /* as SQL spells it */
    const char *directory;
    uint32_t first_block;
    uint32_t last_block; /* may lie past the table's end */
    int standby_wait_seconds;
};

struct capture_totals {
    uint32_t pages;
    uint64_t visible_rows;
};

/* Reports progress on standard error. A failure or an interrupt leaves nothing behind. */
bool capture_table(const struct capture_request *request, struct capture_totals *totals, struct error *err);
