/* Finds the states of XIDs with no branch, for the usual scan: see has_quick_states(). */
#pragma once

#include "clog/parts_vec.h"
#include "page/scan.h"
#include "snapshot/parts_vec.h"

#define PLACE_IN_CLOG (1u << 31)

/* Whether every XID that counts as running is in the table of recent states, but for one at most. */
static inline bool has_quick_states(const struct scan *scan)
{
    return scan->older.slots == NULL && !scan->hides_subxids && scan->own_span == 0 &&
           scan->window < INT32_MAX - STATES_PER_WORD;
}

/* The offset from xmin of the oldest XID among the newest states, as many as one permute reads. */
ALWAYS_INLINE int32_t oldest_in_registers(const struct scan *scan)
{
    return (int32_t)(scan->recent.first_xid +
                     (scan->recent.word_count - vec_table_words()) * STATES_PER_WORD - scan->xmin);
}

ALWAYS_INLINE bool window_fits_registers(const struct scan *scan)
{
    return oldest_in_registers(scan) <= 0;
}

/* An enum xid_state for each lane, if the window fits. XIDs older than those states are unknown. */
ALWAYS_INLINE vec vec_register_states(const struct scan *scan, vec xids)
{
    const uint32_t *words = scan->recent.words + scan->recent.word_count - vec_table_words();
    const vec offsets = vec_min_signed(vec_minus(xids, scan->xmin), vec_splat(scan->window));
    const vec places = vec_minus(offsets, (uint32_t)oldest_in_registers(scan));
    const vmask held = vec_normal_xids(
        vec_less_signed(ALL_LANES, vec_splat((uint32_t)oldest_in_registers(scan) - 1), offsets), xids);

    return vec_keep(held, vec_status_in_word(vec_permute(words, vec_shift_right(places, 4)), places));
}

/*
 * An enum xid_state for each lane, from one permute of the states or statuses that start just before `near`.
 * Of the lanes given, *missed gets those that it does not reach.
 */
ALWAYS_INLINE vec vec_sliding_states(const struct scan *scan, uint32_t near, vec xids, vmask lanes,
                                     vmask *missed)
{
    const struct recent_states *recent = &scan->recent;
    const struct clog *clog = scan->statuses.clog;
    const uint32_t reach = vec_table_words() * STATES_PER_WORD;
    uint32_t first_xid = near / STATES_PER_WORD * STATES_PER_WORD;
    const uint32_t in_table = first_xid - recent->first_xid;
    const uint8_t *words;
    uint32_t never = UINT32_MAX; /* a value that is not a state */

    if (in_table - STATES_PER_WORD < (recent->word_count - 1) * STATES_PER_WORD) {
        first_xid =
            recent->first_xid + (uint32_t)min_u64(in_table, recent->word_count * STATES_PER_WORD - reach);
        words = (const uint8_t *)recent->words + (first_xid - recent->first_xid) / 4;
    } else if (scan->xmin - first_xid - reach < INT32_MAX - reach &&
               (uint64_t)(first_xid - clog->first_xid) + reach <=
                   (uint64_t)clog->page_count * CLOG_XIDS_PER_PAGE) {
        words = clog->bits + (first_xid - clog->first_xid) / 4;
        never = XACT_SUB_COMMITTED;
    } else {
        *missed = lanes;
        return vec_splat(STATE_UNKNOWN);
    }
    const vec places = vec_minus(xids, first_xid);
    const vec states = vec_status_in_word(vec_permute(words, vec_shift_right(places, 4)), places);

    *missed = mask_or(mask_without(lanes, vec_normal_xids(vec_below(ALL_LANES, places, reach), xids)),
                      vec_is(lanes, states, never));
    return states;
}

/* Each XID's place in the table of recent states, or 0 if it has none. */
ALWAYS_INLINE vec vec_table_places(const struct scan *scan, vec xids)
{
    const uint32_t first_offset = scan->recent.first_xid - scan->xmin;
    vec offsets = vec_minus(xids, scan->xmin);

    /* The one listed XID that the table lacks takes the place of xmax, which counts as running too. */
    if (scan->older.only != SLOT_EMPTY)
        offsets = vec_select(vec_is(ALL_LANES, offsets, scan->older.only), vec_splat(scan->window), offsets);
    offsets = vec_max_signed(vec_min_signed(offsets, vec_splat(scan->window)), vec_splat(first_offset));
    return vec_keep(vec_normal_xids(ALL_LANES, xids), vec_minus(offsets, first_offset));
}

/* Gives the unhinted XIDs that have no place in the table one in clog, marked with PLACE_IN_CLOG. */
ALWAYS_INLINE vec vec_add_clog_places(const struct clog *clog, vec places, vec xids, vmask unhinted)
{
    const uint32_t held = (uint32_t)min_u64((uint64_t)clog->page_count * CLOG_XIDS_PER_PAGE, PLACE_IN_CLOG);
    const vec in_clog = vec_minus(xids, clog->first_xid);
    const vmask wanted = vec_below(vec_normal_xids(vec_is(unhinted, places, 0), xids), in_clog, held);

    return vec_or(places, vec_keep(wanted, vec_or(in_clog, vec_splat(PLACE_IN_CLOG))));
}

/* The byte that holds the state at a place. */
ALWAYS_INLINE uint32_t byte_at_place(const uint8_t *const *table_and_clog, uint32_t place, bool with_clog)
{
    return with_clog ? table_and_clog[place / PLACE_IN_CLOG][place % PLACE_IN_CLOG / 4]
                     : table_and_clog[0][place / 4];
}

/* The state at each place, given the byte that holds it in the low byte of the lane. */
ALWAYS_INLINE vec vec_states_in_bytes(vec bytes, vec places, bool with_clog)
{
    const vec states = vec_status_in_word(bytes, vec_bits(places, 3));

    /* In clog, the value of STATE_RUNNING means sub-committed. */
    if (with_clog)
        return vec_keep(mask_without(ALL_LANES, vec_is(vec_less_signed(ALL_LANES, places, vec_splat(0)),
                                                       states, XACT_SUB_COMMITTED)),
                        states);
    return states;
}
