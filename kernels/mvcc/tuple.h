/* The heap tuple header. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

#define TUPLE_HEADER_BYTES 23u
#define TUPLE_MIN_BYTES 24u
#define TUPLE_ALIGN 8u

enum tuple_field_offset {
    TUPLE_XMIN_AT = 0,
    TUPLE_XMAX_AT = 4,
    TUPLE_COMMAND_AT = 8, /* for a moved tuple, the XID of the vacuum that moved it */
    TUPLE_CTID_AT = 12,
    TUPLE_INFOMASK2_AT = 18,
    TUPLE_INFOMASK_AT = 20,
    TUPLE_DATA_OFFSET_AT = 22,
};

/* Code that runs inside a server gets these from the server's own header, with the same values. */
#ifndef HEAP_XMIN_COMMITTED
enum infomask_bit {
    HEAP_XMAX_KEYSHR_LOCK = 0x0010,
    HEAP_COMBOCID = 0x0020,
    HEAP_XMAX_EXCL_LOCK = 0x0040,
    HEAP_XMAX_LOCK_ONLY = 0x0080,
    HEAP_XMIN_COMMITTED = 0x0100,
    HEAP_XMIN_INVALID = 0x0200,
    HEAP_XMAX_COMMITTED = 0x0400,
    HEAP_XMAX_INVALID = 0x0800,
    HEAP_XMAX_IS_MULTI = 0x1000,
    HEAP_UPDATED = 0x2000,
    HEAP_MOVED_OFF = 0x4000,
    HEAP_MOVED_IN = 0x8000,

    HEAP_XMIN_FROZEN = HEAP_XMIN_COMMITTED | HEAP_XMIN_INVALID,
    HEAP_MOVED = HEAP_MOVED_OFF | HEAP_MOVED_IN,
};

enum infomask2_bit {
    HEAP_KEYS_UPDATED = 0x2000,
    HEAP_HOT_UPDATED = 0x4000,
    HEAP_ONLY_TUPLE = 0x8000,
};
#endif

/* Of these, the exclusive bit alone is how releases before 9.3 marked a lock. */
#define LEGACY_LOCK_BITS (HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK | HEAP_XMAX_KEYSHR_LOCK)

static inline uint32_t tuple_xmin(const uint8_t *tuple)
{
    return load_u32(tuple + TUPLE_XMIN_AT);
}

static inline uint32_t tuple_xmax(const uint8_t *tuple)
{
    return load_u32(tuple + TUPLE_XMAX_AT);
}

static inline uint32_t tuple_command(const uint8_t *tuple)
{
    return load_u32(tuple + TUPLE_COMMAND_AT);
}

static inline uint16_t tuple_infomask(const uint8_t *tuple)
{
    return load_u16(tuple + TUPLE_INFOMASK_AT);
}

static inline void tuple_set_infomask(uint8_t *tuple, unsigned infomask)
{
    store_u16(tuple + TUPLE_INFOMASK_AT, (uint16_t)infomask);
}

/*
 * Readers that share a page race here, as a server's do: the loser's hint is lost, and the next reader sets
 * it again.
 */
static inline void tuple_add_hints(uint8_t *tuple, unsigned hints)
{
    tuple_set_infomask(tuple, tuple_infomask(tuple) | hints);
}

static inline bool infomask_is_frozen(unsigned infomask)
{
    return (infomask & HEAP_XMIN_FROZEN) == HEAP_XMIN_FROZEN;
}

static inline bool infomask_is_lock_only(unsigned infomask)
{
    return (infomask & HEAP_XMAX_LOCK_ONLY) || (infomask & LEGACY_LOCK_BITS) == HEAP_XMAX_EXCL_LOCK;
}

/* Whether xmax names someone who tried to delete or update the row, and is not known to have failed. */
static inline bool infomask_has_deleter(unsigned infomask)
{
    return !(infomask & HEAP_XMAX_INVALID) && !infomask_is_lock_only(infomask);
}
