/* The binary inputs of the page and slru targets, which seeds.c writes. */
#pragma once

#include <glob.h>

#include "fuzz.h"
#include "mvcc/page.h"

/* The PG_VERSION file of each of the project's captures. */
static inline glob_t fixture_versions(void)
{
    glob_t found;

    require(glob("{tests/fixtures,examples/captures}/*/PG_VERSION", GLOB_BRACE, NULL, &found) == 0,
            "no captures found; run this from the project's root");
    return found;
}

/* A page, and who reads it. */
struct page_input {
    uint8_t fixture; /* which gives the snapshot and the logs */
    uint8_t log2_tuples;
    uint8_t own_count;
    uint8_t own_command;
    uint32_t own_xid;
    uint8_t page[PAGE_BYTES];
};

/* A capture is a list of extentes, each followed by its bytes. Whatever they leave out is zero. */
struct extent {
    uint32_t file_bytes;
    uint32_t offset;
    uint16_t segment;
    uint8_t place; /* in capture_places */
    uint8_t length;
};

/* Those that end in a slash hold segments. */
static const char *const capture_places[] = {
    "PG_VERSION",
    "capture.ini",
    "snapshot",
    "expected.ctid",
    "heap",
    "pg_xact/",
    "pg_subtrans/",
    "pg_multixact/offsets/",
    "pg_multixact/members/",
};

static inline bool place_has_segments(const char *place)
{
    return place[strlen(place) - 1] == '/';
}
