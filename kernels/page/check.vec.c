/* The tests of page_check() on line pointers and tuple headers, a line a lane. */
#include "page/check.h"

#include "page/tuples_vec.h"

lines_check_fn VEC_SYMBOL(lines_are_sound);

/* Every value compared here is below 2^16. */
ALWAYS_INLINE vmask exceeds(vmask lanes, vec a, vec b)
{
    return vec_less_signed(lanes, b, a);
}

bool VEC_SYMBOL(lines_are_sound)(const uint8_t *page)
{
    const size_t count = page_line_count(page);
    const vec upper = vec_splat(load_u16(page + PAGE_UPPER_AT));
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    uint32_t starts[PAGE_LINES_ROOM], ends[PAGE_LINES_ROOM];
    size_t tuples = 0;
    vmask bad = mask_first(0), rising = mask_first(0);

    if (!find_tuples(page, 0, count, offsets))
        return false;
    for (size_t first = 0; first < count; first += vec_lanes()) {
        const vec pointers = vec_line_pointers(page, first), offset = vec_bits(pointers, LINE_OFFSET_MASK);
        const vec length = vec_shift_right(pointers, LINE_LENGTH_SHIFT), end = vec_add(offset, length);
        const vmask normal = vec_has_tuple(offsets + first);
        const vmask redirect = vec_is(mask_first(count - first), vec_bits(pointers, 3u << LINE_STATE_SHIFT),
                                      LP_REDIRECT << LINE_STATE_SHIFT);
        vec xmin, xmax, infomask;

        vec_load_headers(page, offsets + first, &xmin, &xmax, &infomask);
        const vec header = vec_bits(vec_shift_right(infomask, 16), 0xFF); /* t_hoff follows the infomask */

        bad = mask_or(bad,
                      mask_or(exceeds(normal, upper, offset), exceeds(normal, end, vec_splat(PAGE_BYTES))));
        bad = mask_or(bad, mask_or(exceeds(normal, vec_splat(TUPLE_MIN_BYTES), header),
                                   exceeds(normal, header, length)));
        bad = mask_or(bad, vec_has_any(normal, vec_or(offset, header), TUPLE_ALIGN - 1));
        bad = mask_or(bad, vec_at_least(redirect, vec_minus(offset, 1), (uint32_t)count));
        vec_store_chosen(starts + tuples, offset, normal);
        vec_store_chosen(ends + tuples, end, normal);
        tuples += mask_count(normal);
    }
    /* Tuples that each lie below the one before cannot overlap. */
    for (size_t i = 1; i < tuples; i += vec_lanes())
        rising =
            mask_or(rising, exceeds(mask_first(tuples - i), vec_load(ends + i), vec_load(starts + i - 1)));
    return !mask_any(bad) && (!mask_any(rising) || !page_tuples_overlap(page));
}
