/*
 * The visibility rule in vector form, a tuple a lane. It works on columns of tuple headers, in several short
 * loops: one long loop would be bound by its chain of latencies, and short of registers.
 */
#pragma once

#include "page/states_vec.h"
#include "page/tuples_vec.h"

/* A tuple's verdict is its inserter's entry in the first table below, ANDed with its deleter's in the second.
 */
enum verdict_bit {
    XMIN_HINTS = 0x03, /* these four are the infomask's hint bits, shifted down by 8 */
    XMAX_HINTS = 0x0C,
    IS_VISIBLE = 0x10,
    XMAX_UNKNOWN = 0x20,
    XMIN_UNKNOWN = 0x40,

    ANY_HINT = XMIN_HINTS | XMAX_HINTS,
    UNDECIDED = XMIN_UNKNOWN | XMAX_UNKNOWN,
    INSERTED = XMAX_HINTS | IS_VISIBLE | XMAX_UNKNOWN, /* the deleter decides */
    DELETED = XMIN_HINTS | XMIN_UNKNOWN,
    NOT_DELETED = DELETED | IS_VISIBLE,
};

/* A row for each value of the XID's two hint bits, and a column for each enum xid_state. */
/* clang-format off */
static const uint8_t inserter_verdicts[16] = {
    /*             unknown       committed     aborted   running */
    /* no hint */  XMIN_UNKNOWN, INSERTED | 1, 2,        0,
    /* committed */ INSERTED,    INSERTED,     INSERTED, 0,
    /* invalid */  0,            0,            0,        0,
    /* frozen */   INSERTED,     INSERTED,     INSERTED, INSERTED,
};
static const uint8_t deleter_verdicts[16] = {
    /* no hint */   DELETED | XMAX_UNKNOWN, DELETED | 4, NOT_DELETED | 8, NOT_DELETED,
    /* committed */ DELETED,                DELETED,     DELETED,         NOT_DELETED,
    /* invalid */   NOT_DELETED,            NOT_DELETED, NOT_DELETED,     NOT_DELETED,
    /* both */      NOT_DELETED,            NOT_DELETED, NOT_DELETED,     NOT_DELETED,
};
/* clang-format on */

/*
 * A tuple's summary has its offset in the high half, the verdict bits that it may get in the second byte, and
 * its rows in the two tables in the first. A line with no tuple has 0. Its result is the same, less the
 * verdict bits that it did not get.
 */
#define VERDICT_SHIFT 8
#define XMIN_ROW 0x0Cu
#define XMAX_ROW 0x30u
#define ROW_COMMITTED 0x14u /* in either */
#define ROW_INVALID 0x28u
#define ALL_VERDICTS (0x7Fu << VERDICT_SHIFT)

struct columns {
    _Alignas(64) uint32_t xmins[PAGE_LINES_ROOM];
    uint32_t xmaxes[PAGE_LINES_ROOM];
    uint32_t summaries[PAGE_LINES_ROOM];
    uint32_t results[PAGE_LINES_ROOM];
};

/* has_xmax is as vec_may_have_deleter() gives it: a lock counts as no xmax at all. */
ALWAYS_INLINE vec vec_summarize(vec offsets, vec infomask, vmask has_xmax)
{
    const vec rows = vec_bits(vec_shift_right(infomask, 6), XMIN_ROW | XMAX_ROW);

    return vec_or(
        vec_or(vec_shift_left(offsets, 16), rows),
        vec_select(has_xmax, vec_splat(ALL_VERDICTS), vec_splat(ALL_VERDICTS | (XMAX_ROW & ROW_INVALID))));
}

ALWAYS_INLINE vec vec_inserter_verdicts(vec summaries, vec states)
{
    return vec_map_nibbles(inserter_verdicts, vec_or(vec_bits(summaries, XMIN_ROW), states));
}

ALWAYS_INLINE vec vec_deleter_verdicts(vec summaries, vec states)
{
    return vec_map_nibbles(deleter_verdicts,
                           vec_or(vec_bits(vec_shift_right(summaries, 2), XMIN_ROW), states));
}

ALWAYS_INLINE vec vec_results(vec summaries, vec verdicts)
{
    return vec_and(summaries, vec_or(vec_shift_left(verdicts, VERDICT_SHIFT), vec_splat(0xFFFF0000)));
}

ALWAYS_INLINE vmask vec_got(vec results, enum verdict_bit bits)
{
    return vec_has_any(ALL_LANES, results, (uint16_t)(bits << VERDICT_SHIFT));
}

/* Sets results from an index on, and returns the index of the first vector that vec_quick_states() cannot
 * decide. */
ALWAYS_INLINE size_t apply_quick_rule(const struct scan *shared, struct columns *columns, size_t index,
                                      size_t count, bool in_registers, bool any_xmax)
{
    const struct scan scan = *shared; /* a copy, which no store can seem to change */

    for (; index < count; index += vec_lanes()) {
        const vec summaries = vec_load(columns->summaries + index);
        vec verdicts = vec_inserter_verdicts(
            summaries, vec_quick_states(&scan, vec_load(columns->xmins + index), in_registers));

        verdicts = vec_and(
            verdicts, !any_xmax ? vec_splat(NOT_DELETED)
                                : vec_deleter_verdicts(
                                      summaries, vec_quick_states(&scan, vec_load(columns->xmaxes + index),
                                                                  in_registers)));
        const vec results = vec_results(summaries, verdicts);

        if (UNLIKELY(mask_any(vec_got(results, UNDECIDED))))
            break;
        vec_store(columns->results + index, results);
    }
    return index;
}

/* Sets results from an index on, whatever the XIDs are. An undecided tuple is not visible. */
ALWAYS_INLINE void apply_general_rule(struct state_lookup *lookup, struct columns *columns, size_t first,
                                      size_t count, bool any_xmax)
{
    vmask unsure;

    for (size_t i = first; i < count; i += vec_lanes()) {
        const vec summaries = vec_load(columns->summaries + i);
        const vec states =
            vec_xid_states(lookup, vec_load(columns->xmins + i),
                           vec_bits_are(ALL_LANES, summaries, XMIN_ROW, XMIN_ROW & ROW_COMMITTED),
                           vec_bits_are(ALL_LANES, summaries, XMIN_ROW | IS_VISIBLE << VERDICT_SHIFT,
                                        IS_VISIBLE << VERDICT_SHIFT),
                           &unsure);

        vec_store(columns->results + i,
                  vec_select(unsure, vec_splat(XMIN_UNKNOWN), vec_inserter_verdicts(summaries, states)));
    }
    for (size_t i = first; i < count; i += vec_lanes()) {
        const vec summaries = vec_load(columns->summaries + i);
        const vec inserters = vec_load(columns->results + i);
        const vmask inserted = vec_has_any(ALL_LANES, inserters, IS_VISIBLE);
        vec deleters = vec_splat(NOT_DELETED);

        if (any_xmax) {
            const vec states =
                vec_xid_states(lookup, vec_load(columns->xmaxes + i),
                               vec_bits_are(inserted, summaries, XMAX_ROW, XMAX_ROW & ROW_COMMITTED),
                               vec_has_none(inserted, summaries, XMAX_ROW), &unsure);

            deleters = vec_select(unsure, vec_splat(DELETED | XMAX_UNKNOWN),
                                  vec_deleter_verdicts(summaries, states));
        }
        vec_store(columns->results + i, vec_results(summaries, vec_and(inserters, deleters)));
    }
}
