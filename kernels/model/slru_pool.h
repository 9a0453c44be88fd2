/* A model of PostgreSQL's SLRU: page buffers in banks, a lock a bank, and a real file behind them. */
#pragma once

#include "base/compiler.h"
#include "lock/lwlock.h"

struct slru_bank {
    _Alignas(CACHE_ALIGN) struct lwlock lock;
    _Alignas(CACHE_ALIGN) _Atomic uint32_t clock; /* counts uses, for choosing what to evict */
};

struct slru_pool_spec {
    unsigned bank_count;
    unsigned bank_slots;
    uint32_t ring_pages;
    /* Gives a page's first contents, or NULL if it does not exist. */
    const uint8_t *(*origin)(const void *log, uint32_t page);
    const void *log;
    /* Evicted pages are written here, and read back when next missed. */
    int file;
    uint64_t file_offset;
};

struct slru_pool {
    struct slru_pool_spec spec;
    struct slru_bank *banks;
    uint32_t *slot_pages;
    _Atomic uint32_t *slot_uses;
    uint8_t *buffers;
    bool *in_file;
    _Atomic bool file_failed; /* some misses were served from memory, so their times are too low */
};

/* False if memory ran out. Close the pool either way. */
bool slru_pool_open(struct slru_pool *pool, struct slru_pool_spec spec);
void slru_pool_close(struct slru_pool *pool);

/* Reads the 32-bit word at an index within a page. False if the page does not exist. */
bool slru_pool_read(struct slru_pool *pool, uint32_t page, uint32_t index, uint32_t *word);

/* Locks and stores as a writer does, but stores the value already there. */
void slru_pool_rewrite(struct slru_pool *pool, uint32_t page, uint32_t index);
