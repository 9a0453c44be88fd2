/* Copies what decides a table's visibility, and none of its contents, from a live server. */
#pragma once

#include "postgres/server.h"

#define CAPTURE_COST                                                                                         \
    "This costs the server one checkpoint, holds vacuum back meanwhile, and pulls the pages into the "       \
    "cache.\n"
#define CAPTURE_SCAN_COST                                                                                    \
    "A scan then checks the copy. It sets hint bits, prunes dead rows and may write the table's size in "    \
    "WAL;\n"                                                                                                 \
    "--no-scan leaves the table as it is.\n"

#define BLOCK_NUMBER_MAX (UINT32_MAX - 1)

struct capture_request {
    struct server_address address;
    const char *table; /* as SQL spells it */
    const char *directory;
    uint32_t first_block;
    uint32_t last_block; /* may lie past the table's end */
    unsigned standby_wait_seconds;
    bool scans;
};

struct capture_totals {
    uint32_t pages;
    uint64_t visible_rows; /* counted by the scan */
};

/* Reports progress on standard error. A failure or an interrupt leaves nothing behind. */
bool capture_table(const struct capture_request *request, struct capture_totals *totals, struct error *err);
