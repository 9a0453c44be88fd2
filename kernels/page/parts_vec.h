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

    return vec_is(mask_first(count - first), states, LP_NORMAL << LINE_STATE_SHIFT);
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
    return vec_has_none(lanes, infomask, HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY);
}

/* Of such lanes, those that only the scalar rule can settle. */
ALWAYS_INLINE vmask vec_unusual_xmax(vec infomask, vmask lanes)
{
    return vec_has_any(lanes, infomask, HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK);
}

/* The stretches that last served one column of XIDs: the xmins, or the xmaxes. */
struct column_memory {
    struct stretch filter;
    struct stretch clog;
};

/* What the vector rules need of a scan, copied so that no store can seem to change it. */
struct vector_scan {
    struct running_filter filter;
    struct clog clog;
    bool overflowed;
    uint32_t own_first;
    uint32_t own_span; /* the reader's XIDs lie within this many from own_first */
    struct column_memory xmins;
    struct column_memory xmaxes;
};

ALWAYS_INLINE struct vector_scan vector_scan_of(const struct scan *scan)
{
    const struct own_xact *own = &scan->reader.own;
    const struct column_memory empty = {.filter.words = (const uint8_t *)scan->filter.words};
    struct vector_scan copy = {
        scan->filter, scan->reader.logs->clog, scan->reader.snapshot->overflowed, 0, 0, empty, empty};

    if (own->xid_count > 0) {
        copy.own_first = own->xids[0];
        copy.own_span = own->xids[own->xid_count - 1] - own->xids[0] + 1;
    }
    return copy;
}

/* Of lanes that hold xmin or a later XID, those that are running or may be. Doubtful ones join *rare. */
ALWAYS_INLINE vmask vec_search_filter(const struct running_filter *filter, struct stretch *near, vec xids,
                                      vmask recent, vmask *rare)
{
    const vec offsets = vec_minus(xids, filter->xmin);
    const vmask inside = vec_less_signed(recent, offsets, vec_splat(filter->window));
    const vmask after = vec_normal_xids(mask_without(recent, inside), xids);

    if (!mask_any(inside))
        return after;

    uint32_t start;
    const vec bits = vec_bits(offsets, filter->fold);
    const vec words =
        vec_read_words(filter->words, filter->word_count, vec_shift_right(bits, 5), inside, &start);
    const vmask flagged = vec_has_any(inside, vec_bring_down(words, bits), 1);

    if (LIKELY(filter->exact))
        *near = (struct stretch){(const uint8_t *)(filter->words + start), filter->xmin + start * 32,
                                 (uint32_t)min_u64(vec_table_words() * 32, filter->window - start * 32)};
    else
        *rare = mask_or(*rare, flagged);
    return mask_or(after, flagged);
}

/* Of the asked lanes, those whose XID has ended as far as the snapshot knows. Doubtful ones join *rare. */
ALWAYS_INLINE vmask vec_ended(const struct running_filter *filter, struct stretch *near, vec xids,
                              vmask asked, vmask *rare)
{
    const vmask recent = vec_less_signed(asked, vec_splat(NO_OFFSET), vec_minus(xids, filter->xmin));

    if (near->xid_count == 0 && !mask_any(recent))
        return asked;
    if (UNLIKELY(!stretch_covers(near, xids, recent)))
        return mask_without(asked, vec_search_filter(filter, near, xids, recent, rare));

    const vec bits = vec_minus(xids, near->first_xid);

    return mask_without(
        asked,
        vec_has_any(recent, vec_bring_down(vec_permute(near->words, vec_shift_right(bits, 5)), bits), 1));
}

/* Adds to *rare the unhinted lanes that may be the reader's own work. */
ALWAYS_INLINE void vec_set_aside_own(const struct vector_scan *scan, vec xids, vmask unhinted, vmask *rare)
{
    if (scan->own_span > 0)
        *rare = mask_or(*rare, vec_below(unhinted, vec_minus(xids, scan->own_first), scan->own_span));
}

/* Of the asked lanes, those that committed. The others aborted, unless they join *rare. */
ALWAYS_INLINE vmask vec_committed(const struct clog *clog, struct stretch *near, vec xids, vmask asked,
                                  vmask *rare)
{
    const vec statuses = vec_clog_peek(clog, near, xids, asked);

    *rare = mask_or(*rare, vec_not_final(asked, statuses));
    return vec_is(asked, statuses, XACT_COMMITTED);
}
