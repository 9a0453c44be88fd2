/* What vector kernels that work on heap pages share. */
#pragma once

#include "clog/parts_vec.h"
#include "page/scan.h"
#include "snapshot/parts_vec.h"

/* Where lanes with no tuple read instead. */
#define IDLE_LANE_OFFSET PAGE_HEADER_BYTES

/* The line pointers from an index on. Those past the count are tuple bytes or free space. */
ALWAYS_INLINE vec vec_line_pointers(const uint8_t *page, size_t first)
{
    return vec_load(page + PAGE_HEADER_BYTES + first * 4);
}

ALWAYS_INLINE vmask vec_normal_lines(const uint8_t *page, size_t first, size_t count)
{
    const vec states = vec_bits(vec_line_pointers(page, first), 3u << LINE_STATE_SHIFT);

    return mask_and(mask_first(count - first), vec_is(states, LINE_NORMAL << LINE_STATE_SHIFT));
}

ALWAYS_INLINE vec vec_tuple_offsets(const uint8_t *page, size_t first, vmask normal)
{
    return vec_select(normal, vec_bits(vec_line_pointers(page, first), LINE_OFFSET_MASK),
                      vec_splat(IDLE_LANE_OFFSET));
}

/* Sets offsets[PAGE_LINES_ROOM] for vec_load_headers(), up to the end of the last vector. */
ALWAYS_INLINE void find_tuples(const uint8_t *page, size_t count, uint32_t *offsets)
{
    for (size_t first = 0; first < count; first += vec_lanes())
        vec_store(offsets + first, vec_tuple_offsets(page, first, vec_normal_lines(page, first, count)));
}

/* The infomask comes with other bytes in its high half. */
ALWAYS_INLINE void vec_load_headers(const uint8_t *page, const uint32_t *offsets, vec *xmin, vec *xmax,
                                    vec *infomask)
{
    _Static_assert(TUPLE_XMIN_AT == 0 && TUPLE_XMAX_AT == 4 && TUPLE_INFOMASK_AT == 20, "words 0, 1 and 5");
    vec_load_records(page, offsets, xmin, xmax, infomask);
}

/* Of the lanes given, those whose xmax is or was a deleter, a multixact or a lock in the legacy form. */
ALWAYS_INLINE vmask vec_may_have_deleter(vec infomask, vmask lanes)
{
    return mask_and(lanes, vec_has_none(infomask, INFO_XMAX_INVALID | INFO_LOCK_ONLY));
}

/* Of such lanes, those that only the scalar rule can settle. */
ALWAYS_INLINE vmask vec_unusual_xmax(vec infomask, vmask lanes)
{
    return mask_and(lanes, vec_has_any(infomask, INFO_XMAX_IS_MULTI | INFO_EXCLUSIVE_LOCK));
}

/* What the vector rules need of a scan, copied so that no store can seem to change it. */
struct vector_scan {
    struct running_filter filter;
    struct clog clog;
    uint32_t own_first;
    uint32_t own_span; /* the reader's XIDs lie within this many from own_first */
};

ALWAYS_INLINE struct vector_scan vector_scan_of(const struct scan *scan)
{
    const struct own_xact *own = &scan->reader.own;
    struct vector_scan copy = {scan->filter, scan->reader.logs->clog, 0, 0};

    if (own->xid_count > 0) {
        copy.own_first = own->xids[0];
        copy.own_span = own->xids[own->xid_count - 1] - own->xids[0] + 1;
    }
    return copy;
}

/* Of the asked lanes, those whose XID has ended as far as the snapshot knows. Doubtful ones join *rare. */
ALWAYS_INLINE vmask vec_ended(const struct running_filter *filter, vec xids, vmask asked, vmask *rare)
{
    const vec offsets = vec_minus(xids, filter->xmin);
    const vmask recent = mask_and(asked, vec_less_signed(vec_splat(NO_OFFSET), offsets));

    if (LIKELY(!mask_any(recent)))
        return asked;

    const vmask inside = mask_and(recent, vec_less_signed(offsets, vec_splat(filter->window)));
    const vmask ended =
        mask_without(asked, mask_and(recent, vec_after_window(xids, offsets, filter->window)));

    if (!mask_any(inside))
        return ended;

    const vec bits = vec_bits(offsets, filter->fold);
    const vec words = vec_read_nearby(filter->words, filter->word_count, vec_shift_right(bits, 5), inside);
    const vmask flagged = mask_and(inside, vec_has_any(vec_bring_down(words, bits), 1));

    if (UNLIKELY(!filter->exact))
        *rare = mask_or(*rare, flagged);
    return mask_without(ended, flagged);
}

/* Of the unhinted lanes given, those that may be the reader's own work. */
ALWAYS_INLINE vmask vec_may_be_own(const struct vector_scan *scan, vec xids, vmask unhinted)
{
    return mask_and(unhinted, vec_below(vec_minus(xids, scan->own_first), scan->own_span));
}

/* Sorts the asked lanes by what clog says. Those with no final status join *rare. */
ALWAYS_INLINE void vec_read_outcomes(const struct clog *clog, vec xids, vmask asked, vmask *committed,
                                     vmask *aborted, vmask *rare)
{
    const vec statuses = vec_clog_peek(clog, xids, asked);

    *committed = vec_is(statuses, XACT_COMMITTED);
    *aborted = vec_is(statuses, XACT_ABORTED);
    *rare = mask_or(*rare, mask_without(asked, mask_or(*committed, *aborted)));
}
