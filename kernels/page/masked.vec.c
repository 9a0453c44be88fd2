/*
 * The visibility rule in vector form, a tuple a lane. Multixacts, the reader's own work, moved tuples and
 * XIDs with no final status are rare: they are listed, and the scalar rule settles them afterwards.
 * Hints are listed too, so the loop makes no call and no branch on a single tuple.
 */
#include "page/fast_path.h"
#include "page/kernel.h"
#include "page/parts_vec.h"

/* One side of the rule: the inserter's or the deleter's. */
struct side {
    uint16_t commit_hint;
    uint16_t abort_hint;
    uint16_t unusual; /* infomask bits that send an unhinted tuple to the scalar rule */
    struct column_memory *memory;
};

/* Of the asked lanes, those whose XID committed before the snapshot. Adds to *hints and *rare. */
ALWAYS_INLINE vmask took_effect(const struct vector_scan *scan, struct side side, vec xids, vec infomask,
                                vmask asked, vec *hints, vmask *rare)
{
    const vmask ended = vec_ended(&scan->filter, &side.memory->filter, xids, asked, rare);
    const vmask unhinted = vec_has_none(asked, infomask, side.commit_hint);

    if (!mask_any(unhinted))
        return ended;
    vec_set_aside_own(scan, xids, unhinted, rare);
    if (side.unusual != 0)
        *rare = mask_or(*rare, vec_has_any(unhinted, infomask, side.unusual));

    const vmask unread = mask_and(unhinted, ended);
    const vmask committed = vec_committed(&scan->clog, &side.memory->clog, xids, unread, rare);

    *hints = vec_or(*hints,
                    vec_select(committed, vec_splat(side.commit_hint), vec_where(unread, side.abort_hint)));
    return mask_or(mask_without(ended, unhinted), committed);
}

ALWAYS_INLINE vmask visible_lanes(struct vector_scan *scan, vec xmin, vec xmax, vec infomask, vmask normal,
                                  vec *hints, vmask *rare)
{
    const struct side inserter = {INFO_XMIN_COMMITTED, INFO_XMIN_INVALID, INFO_MOVED, &scan->xmins};
    const struct side deleter = {INFO_XMAX_COMMITTED, INFO_XMAX_INVALID, 0, &scan->xmaxes};
    const vmask frozen = vec_is(normal, vec_bits(infomask, INFO_XMIN_FROZEN), INFO_XMIN_FROZEN);
    const vmask undecided = vec_has_none(normal, infomask, INFO_XMIN_INVALID);
    const vmask inserted =
        mask_or(frozen, took_effect(scan, inserter, xmin, infomask, undecided, hints, rare));
    const vmask has_xmax = vec_may_have_deleter(infomask, inserted);

    if (!mask_any(has_xmax))
        return inserted;
    const vmask unusual = vec_unusual_xmax(infomask, has_xmax);

    *rare = mask_or(*rare, unusual);
    return mask_without(
        inserted, took_effect(scan, deleter, xmax, infomask, mask_without(has_xmax, unusual), hints, rare));
}

/* Rare tuples stand in lines[] as if visible. Takes out those that are not. */
static NEVER_INLINE int settle_rare(const struct scan *scan, uint8_t *page, const uint16_t *rare,
                                    size_t rare_count, uint16_t *lines, size_t count, struct fault *fault)
{
    bool hidden[PAGE_LINES_MAX + 1] = {false};
    size_t kept = 0;

    for (size_t i = 0; i < rare_count; i++) {
        const enum tuple_answer answer =
            tuple_visit_tuned(scan, page + line_offset(page_line(page, rare[i])), fault);

        if (answer == TUPLE_FAULT) {
            fault->line = rare[i];
            return -1;
        }
        hidden[rare[i]] = answer == TUPLE_HIDDEN;
    }
    for (size_t i = 0; i < count; i++) {
        const uint16_t line = lines[i];

        lines[kept] = line;
        kept += !hidden[line];
    }
    return (int)kept;
}

static int list_normal_lines(const uint8_t *page, size_t count, uint16_t *lines)
{
    size_t found = 0;

    for (size_t first = 0; first < count; first += vec_lanes()) {
        const vmask normal = vec_normal_lines(page, first, count);

        mask_store_numbers(lines + found, (unsigned)first + 1, normal);
        found += mask_count(normal);
    }
    return (int)found;
}

static int scan_page(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                     struct fault *fault)
{
    const size_t count = page_line_count(page);

    (void)next_page;
    if (page_skips_tests(page, scan->reader.snapshot))
        return list_normal_lines(page, count, lines);

    struct vector_scan copy = vector_scan_of(scan);
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    uint32_t updates[PAGE_LINES_ROOM]; /* a tuple's offset above its new infomask */
    uint16_t rare_lines[PAGE_LINES_ROOM];
    size_t found = 0, update_count = 0, rare_count = 0;

    find_tuples(page, count, offsets);
    for (size_t first = 0; first < count; first += vec_lanes()) {
        vec xmin, xmax, infomask;
        vec hints = vec_splat(0);
        vmask rare = mask_first(0);

        vec_load_headers(page, offsets + first, &xmin, &xmax, &infomask);
        vmask visible =
            visible_lanes(&copy, xmin, xmax, infomask, vec_normal_lines(page, first, count), &hints, &rare);
        const vmask hinted = mask_without(vec_has_any(ALL_LANES, hints, UINT16_MAX), rare);

        if (mask_any(hinted)) {
            const vec place = vec_shift_left(vec_load(offsets + first), 16);

            vec_store_chosen(updates + update_count,
                             vec_or(vec_or(place, hints), vec_bits(infomask, UINT16_MAX)), hinted);
            update_count += mask_count(hinted);
        }
        if (UNLIKELY(mask_any(rare))) {
            mask_store_numbers(rare_lines + rare_count, (unsigned)first + 1, rare);
            rare_count += mask_count(rare);
            visible = mask_or(visible, rare);
        }
        mask_store_numbers(lines + found, (unsigned)first + 1, visible);
        found += mask_count(visible);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < update_count; i++)
        tuple_set_infomask(page + load_u16((uint8_t *)&updates[i] + 2), load_u16((uint8_t *)&updates[i]));
    return rare_count == 0 ? (int)found
                           : settle_rare(scan, page, rare_lines, rare_count, lines, found, fault);
}

const struct page_kernel VEC_SYMBOL(page_masked) = {VEC_KERNEL_ID("masked"), SCAN_NEEDS_LOOKUP, scan_page};
