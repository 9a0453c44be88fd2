/* A tiny cluster that tests write by hand: one page of each log, for XIDs and multixacts below 2,048. */
#pragma once

#include "mvcc/visibility.h"
#include "mvcc/xid.h"
#include "unit.h"

#define XIDS(...) ((const uint32_t[]){__VA_ARGS__})
#define XIP(...) .xip = XIDS(__VA_ARGS__), .xip_count = COUNT_OF(XIDS(__VA_ARGS__))
#define SUBXIP(...) .subxip = XIDS(__VA_ARGS__), .subxip_count = COUNT_OF(XIDS(__VA_ARGS__))

struct world {
    _Alignas(4) uint8_t clog[SLRU_PAGE_BYTES];
    uint8_t subtrans[SLRU_PAGE_BYTES];
    uint8_t offsets[SLRU_PAGE_BYTES];
    uint8_t members[SLRU_PAGE_BYTES];
    struct slru_segment segments[3];
    struct xact_logs logs;
};

/* Empties the one world and returns it. */
struct world *world_reset(void);

void world_end(struct world *world, uint32_t xid, enum xact_status status);
void world_set_parent(struct world *world, uint32_t xid, uint32_t parent);

/* Leaves the next multixact's offset unwritten, as older minor releases do. */
uint32_t world_add_multi(struct world *world, const struct multi_member *members, size_t count);

struct header {
    uint32_t xmin;
    uint32_t xmax;
    unsigned infomask;
    uint32_t command;
};

/* Appends a 24-byte tuple to a page. */
uint8_t *page_add(uint8_t *page, struct header header);
