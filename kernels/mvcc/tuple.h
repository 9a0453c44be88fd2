/* The heap tuple header. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

#define TUPLE_HEADER_BYTES 23u
#define TUPLE_MIN_BYTES 24u

enum tuple_field_offset {
    TUPLE_XMIN_AT = 0,
    TUPLE_XMAX_AT = 4,
    TUPLE_COMMAND_AT = 8, /* for a moved tuple, the XID of the vacuum that moved it */
    TUPLE_CTID_AT = 12,
    TUPLE_INFOMASK2_AT = 18,
    TUPLE_INFOMASK_AT = 20,
    TUPLE_DATA_OFFSET_AT = 22,
};

enum infomask_bit {
    INFO_KEY_SHARE_LOCK = 0x0010,
    INFO_COMBO_COMMAND = 0x0020,
    INFO_EXCLUSIVE_LOCK = 0x0040,
    INFO_LOCK_ONLY = 0x0080,
    INFO_XMIN_COMMITTED = 0x0100,
    INFO_XMIN_INVALID = 0x0200,
    INFO_XMAX_COMMITTED = 0x0400,
    INFO_XMAX_INVALID = 0x0800,
    INFO_XMAX_IS_MULTI = 0x1000,
    INFO_UPDATED = 0x2000,
    INFO_MOVED_OFF = 0x4000,
    INFO_MOVED_IN = 0x8000,

    INFO_XMIN_FROZEN = INFO_XMIN_COMMITTED | INFO_XMIN_INVALID,
    INFO_MOVED = INFO_MOVED_OFF | INFO_MOVED_IN,
    /* Of these, the exclusive bit alone is how releases before 9.3 marked a lock. */
    INFO_LEGACY_LOCK_BITS = INFO_XMAX_IS_MULTI | INFO_EXCLUSIVE_LOCK | INFO_KEY_SHARE_LOCK,
};

enum infomask2_bit {
    INFO2_KEYS_UPDATED = 0x2000,
    INFO2_HOT_UPDATED = 0x4000,
    INFO2_HEAP_ONLY = 0x8000,
};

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

/* Readers that share a page may race here. The loser's hint is lost, and the next reader sets it again. */
static inline void tuple_set_infomask(uint8_t *tuple, unsigned infomask)
{
    store_u16(tuple + TUPLE_INFOMASK_AT, (uint16_t)infomask);
}

static inline bool infomask_is_frozen(unsigned infomask)
{
    return (infomask & INFO_XMIN_FROZEN) == INFO_XMIN_FROZEN;
}

static inline bool infomask_is_lock_only(unsigned infomask)
{
    return (infomask & INFO_LOCK_ONLY) || (infomask & INFO_LEGACY_LOCK_BITS) == INFO_EXCLUSIVE_LOCK;
}

/* Whether xmax names someone who tried to delete or update the row, and is not known to have failed. */
static inline bool infomask_has_deleter(unsigned infomask)
{
    return !(infomask & INFO_XMAX_INVALID) && !infomask_is_lock_only(infomask);
}
