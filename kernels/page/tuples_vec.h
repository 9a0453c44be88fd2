/* Loads a page's line pointers and tuple headers into vectors, a line a lane. */
#pragma once

#include "mvcc/page.h"
#include "simd/vec.h"

/*
 * A header is loaded with the bytes after it, 32 in all. Starting 8 bytes early instead would touch a second
 * cache line for every tuple of a table whose rows are aligned to lines.
 */
#define LOADABLE_OFFSET_MAX (PAGE_BYTES - 32)

/* The line pointers from an index on. Those past the count are tuple bytes or free space. */
ALWAYS_INLINE vec vec_line_pointers(const uint8_t *page, size_t first)
{
    return vec_load(page + PAGE_HEADER_BYTES + first * 4);
}

ALWAYS_INLINE vmask vec_normal_lines(const uint8_t *page, size_t first, vmask lanes)
{
    const vec states = vec_bits(vec_line_pointers(page, first), 3u << LINE_STATE_SHIFT);

    return vec_is(lanes, states, LP_NORMAL << LINE_STATE_SHIFT);
}

/* Stores a vector's offsets, and returns how far into the tuple space each lies. */
ALWAYS_INLINE vec store_offsets(const uint8_t *page, size_t first, vmask lanes, uint32_t *offsets)
{
    const vmask normal = vec_normal_lines(page, first, lanes);
    const vec pointers = vec_line_pointers(page, first);

    vec_store(offsets + first, vec_keep(normal, vec_bits(pointers, LINE_OFFSET_MASK)));
    /* An offset within the page's header wraps around to a large one. */
    return vec_keep(normal, vec_bits(vec_minus(pointers, PAGE_HEADER_BYTES), LINE_OFFSET_MASK));
}

/*
 * Sets offsets[PAGE_LINES_ROOM] to each line's tuple, or to 0 where there is none, from an index to the end
 * of the last vector. False if a tuple is too near the end of the page to load, or lies outside the page's
 * tuple space.
 */
ALWAYS_INLINE bool find_tuples(const uint8_t *page, size_t first, size_t count, uint32_t *offsets)
{
    vec furthest = vec_splat(0);

    for (; first + vec_lanes() < count; first += vec_lanes())
        furthest = vec_max_signed(furthest, store_offsets(page, first, ALL_LANES, offsets));
    furthest = vec_max_signed(furthest, store_offsets(page, first, mask_first(count - first), offsets));
    return !mask_any(
        vec_less_signed(ALL_LANES, vec_splat(LOADABLE_OFFSET_MAX - PAGE_HEADER_BYTES), furthest));
}

/* The lanes that have a tuple, given their offsets. */
ALWAYS_INLINE vmask vec_has_tuple(const uint32_t *offsets)
{
    return vec_less_signed(ALL_LANES, vec_splat(0), vec_load(offsets));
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

/* Of such lanes, the last two kinds. */
ALWAYS_INLINE vmask vec_unusual_xmax(vec infomask, vmask lanes)
{
    return vec_has_any(lanes, infomask, HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK);
}
