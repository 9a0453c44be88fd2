/* The hint test in vector form. */
#include "hint/rivals.h"
#include "page/rivals.h"
#include "page/tuples_vec.h"

ALWAYS_INLINE vec classify(vec infomask)
{
    const vmask legacy_lock = vec_bits_are(ALL_LANES, infomask, LEGACY_LOCK_BITS, HEAP_XMAX_EXCL_LOCK);
    const vmask no_deleter =
        mask_or(legacy_lock, vec_has_any(ALL_LANES, infomask, HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY));
    const vmask deleted =
        vec_bits_are(ALL_LANES, infomask, HEAP_XMAX_COMMITTED | HEAP_XMAX_IS_MULTI, HEAP_XMAX_COMMITTED);

    _Static_assert(HINT_UNSETTLED == 0, "vec_where() leaves 0");
    return vec_select(vec_has_none(ALL_LANES, infomask, HEAP_XMIN_COMMITTED),
                      vec_where(vec_has_any(ALL_LANES, infomask, HEAP_XMIN_INVALID), HINT_ABORTED),
                      vec_select(no_deleter, vec_splat(HINT_LIVE), vec_where(deleted, HINT_DELETED)));
}

static void test_packed(const uint16_t *infomasks, size_t count, uint8_t *restrict classes)
{
    if (count < vec_lanes()) {
        hint_lookup.test_packed(infomasks, count, classes);
        return;
    }
    const size_t last = count - vec_lanes();

    for (size_t i = 0; i < last; i += vec_lanes())
        vec_store_bytes(classes + i, classify(vec_load_halves(infomasks + i)));
    vec_store_bytes(classes + last, classify(vec_load_halves(infomasks + last)));
}

static size_t test_page(const uint8_t *page, uint8_t *restrict classes)
{
    const size_t count = page_line_count(page);
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];

    if (!find_tuples(page, 0, count, offsets))
        return hint_lookup.test_page(page, classes);
    for (size_t first = 0; first < count; first += vec_lanes()) {
        vec xmin, xmax, infomask;

        vec_load_headers(page, offsets + first, &xmin, &xmax, &infomask);
        vec_store_bytes(classes + first, vec_select(vec_has_tuple(offsets + first), classify(infomask),
                                                    vec_splat(HINT_NO_TUPLE)));
    }
    return count;
}

const struct hint_kernel VEC_SYMBOL(hint_masked) = {VEC_KERNEL_ID("masked"), test_packed, test_page,
                                                    &VEC_SYMBOL(page_masked)};
