/* The visibility rule in vector form, a tuple a lane, given what became of its two XIDs. */
#pragma once

#include "page/tuples_vec.h"

/* A tuple's verdict is its inserter's entry in the first table below, ANDed with its deleter's in the second.
 */
enum verdict_bit {
    XMIN_HINTS = 0x03, /* these four are the infomask's hint bits, shifted down by 8 */
    XMAX_HINTS = 0x0C,
    XMAX_UNKNOWN = 0x20,
    XMIN_UNKNOWN = 0x40,
    IS_VISIBLE = 0x80,

    ANY_HINT = XMIN_HINTS | XMAX_HINTS,
    UNDECIDED = XMIN_UNKNOWN | XMAX_UNKNOWN,
    INSERTED = XMAX_HINTS | IS_VISIBLE | XMAX_UNKNOWN, /* the deleter decides */
    DELETED = XMIN_HINTS | XMIN_UNKNOWN,
    NOT_DELETED = DELETED | IS_VISIBLE,
};

/* A row for each value of the XID's two hint bits, and a column for each enum xid_state. 1, 2, 4 and 8 are
 * hints. */
/* clang-format off */
static const uint8_t inserter_verdicts[16] = {
    /*              unknown                 committed     aborted          running */
    /* no hint */   XMIN_UNKNOWN,           INSERTED | 1, 2,               0,
    /* committed */ INSERTED,               INSERTED,     INSERTED,        0,
    /* invalid */   0,                      0,            0,               0,
    /* frozen */    INSERTED,               INSERTED,     INSERTED,        INSERTED,
};
static const uint8_t deleter_verdicts[16] = {
    /* no hint */   DELETED | XMAX_UNKNOWN, DELETED | 4,  NOT_DELETED | 8, NOT_DELETED,
    /* committed */ DELETED,                DELETED,      DELETED,         NOT_DELETED,
    /* invalid */   NOT_DELETED,            NOT_DELETED,  NOT_DELETED,     NOT_DELETED,
    /* both */      NOT_DELETED,            NOT_DELETED,  NOT_DELETED,     NOT_DELETED,
};
/* clang-format on */

#define TABLE_ROW 0x0Cu
#define RULE_BITS 0xDFF0u /* the infomask bits that the rule reads */
/* Verdicts are kept in a lane's top byte, where IS_VISIBLE is the sign and the hints lie as in a struct
 * page_hint. */
#define VERDICT_SHIFT 24

ALWAYS_INLINE vec vec_inserter_verdicts(vec infomask, vec states)
{
    return vec_map_nibbles(inserter_verdicts,
                           vec_or(vec_bits(vec_shift_right(infomask, 6), TABLE_ROW), states));
}

/* An xmax that only locks takes the row of an invalid one. It may not be a multixact, or a lock in the legacy
 * form. */
ALWAYS_INLINE vec vec_deleter_verdicts(vec infomask, vec states)
{
    const vec locks = vec_bits(vec_shift_right(infomask, 4), HEAP_XMAX_LOCK_ONLY >> 4);

    return vec_map_nibbles(deleter_verdicts,
                           vec_or(vec_or(vec_bits(vec_shift_right(infomask, 8), TABLE_ROW), locks), states));
}

/* lanes are those that have a tuple. */
ALWAYS_INLINE vec vec_verdicts(vmask lanes, vec inserters, vec deleters)
{
    return vec_keep(lanes, vec_shift_left(vec_and(inserters, deleters), VERDICT_SHIFT));
}

ALWAYS_INLINE vmask vec_got(vec verdicts, enum verdict_bit bits)
{
    return vec_less_signed(ALL_LANES, vec_splat(0), vec_bits(verdicts, (uint32_t)bits << VERDICT_SHIFT));
}

ALWAYS_INLINE vmask vec_is_visible(vec verdicts)
{
    return vec_less_signed(ALL_LANES, verdicts, vec_splat(0));
}

/* The lanes with a multixact that has an updater, a lock in the legacy form, or a tuple moved before 9.0. */
ALWAYS_INLINE vmask vec_unusual(vmask lanes, vec infomask)
{
    return mask_or(vec_unusual_xmax(infomask, vec_may_have_deleter(infomask, lanes)),
                   vec_has_any(lanes, infomask, HEAP_MOVED));
}

/* The sign bit is set if the infomask has that bit. */
ALWAYS_INLINE vec bit_to_sign(vec infomask, uint16_t bit)
{
    return vec_shift_left(infomask, (unsigned)__builtin_clz(bit));
}

/*
 * The common case needs no states: a tuple that is hinted and older than the snapshot is settled by its
 * hints. Of the lanes given, returns those that are not. Of the others, *visible gets those that are visible.
 */
ALWAYS_INLINE vmask vec_unsettled(vmask lanes, uint32_t oldest_running, vec xmin, vec xmax, vec infomask,
                                  vmask *visible)
{
    const vec committed = bit_to_sign(infomask, HEAP_XMIN_COMMITTED);
    const vec xmin_settled =
        vec_or(vec_and(committed, vec_minus(xmin, oldest_running)), bit_to_sign(infomask, HEAP_XMIN_INVALID));
    const vmask inserted = vec_less_signed(lanes, committed, vec_splat(0));
    const vmask has_xmax = vec_may_have_deleter(infomask, inserted);
    const vmask deleted =
        vec_bits_are(vec_less_signed(ALL_LANES, vec_minus(xmax, oldest_running), vec_splat(0)), infomask,
                     HEAP_XMAX_COMMITTED | HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK, HEAP_XMAX_COMMITTED);

    *visible = mask_without(inserted, has_xmax);
    return mask_or(mask_without(lanes, vec_less_signed(ALL_LANES, xmin_settled, vec_splat(0))),
                   mask_without(has_xmax, deleted));
}
