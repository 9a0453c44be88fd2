/*
 * The visibility rule in vector form, a tuple a lane. Multixacts, the reader's own work, moved tuples and
 * XIDs with no final status are rare: they are listed, and the scalar rule settles them afterwards.
 * Hints are listed too, so the loop makes no call and no branch on a single tuple.
 */
#include "page/deleter_prefetch.h"
#include "page/kernel.h"
#include "page/parts_vec.h"
#include "page/prefetch.h"
#include "page/settled_vec.h"

/* One side of the rule: the inserter's or the deleter's. */
struct side {
    uint16_t commit_hint;
    uint16_t abort_hint;
    uint16_t unusual; /* infomask bits that send an unhinted tuple to the scalar rule */
    struct column_memory *memory;
};

/*
 * Of the asked lanes, those whose XID committed before the snapshot. Adds to *hints and *rare. Here and
 * below, a step that the page has needed once is not skipped again: that branch would be mispredicted.
 */
ALWAYS_INLINE vmask took_effect(const struct vector_scan *scan, struct side side, vec xids, vec infomask,
                                vmask asked, vec *hints, vmask *rare)
{
    const vmask ended = vec_ended(&scan->filter, &side.memory->filter, xids, asked, rare);
    const vmask unhinted = vec_has_none(asked, infomask, side.commit_hint);
    const vmask unread = mask_and(unhinted, ended);

    vec_set_aside_own(scan, xids, unhinted, rare);
    if (side.unusual != 0)
        *rare = mask_or(*rare, vec_has_any(unhinted, infomask, side.unusual));
    if (side.memory->clog.xid_count == 0 && !mask_any(unread))
        return ended;

    const vmask committed = vec_committed(&scan->clog, &side.memory->clog, xids, unread, rare);

    *hints = vec_or(*hints,
                    vec_select(committed, vec_splat(side.commit_hint), vec_where(unread, side.abort_hint)));
    return mask_or(mask_without(ended, unhinted), committed);
}

ALWAYS_INLINE vmask visible_lanes(struct vector_scan *scan, vec xmin, vec xmax, vec infomask, vmask normal,
                                  vec *hints, vmask *rare)
{
    const struct side inserter = {HEAP_XMIN_COMMITTED, HEAP_XMIN_INVALID, HEAP_MOVED, &scan->xmins};
    const struct side deleter = {HEAP_XMAX_COMMITTED, HEAP_XMAX_INVALID, 0, &scan->xmaxes};
    const vmask frozen = vec_bits_are(normal, infomask, HEAP_XMIN_FROZEN, HEAP_XMIN_FROZEN);
    const vmask undecided = vec_has_none(normal, infomask, HEAP_XMIN_INVALID);
    const vmask inserted =
        mask_or(frozen, took_effect(scan, inserter, xmin, infomask, undecided, hints, rare));
    const vmask has_xmax = vec_may_have_deleter(infomask, inserted);

    if (scan->xmaxes.clog.xid_count == 0 && !mask_any(has_xmax))
        return inserted;
    const vmask unusual = vec_unusual_xmax(infomask, has_xmax);

    *rare = mask_or(*rare, unusual);
    return mask_without(
        inserted, took_effect(scan, deleter, xmax, infomask, mask_without(has_xmax, unusual), hints, rare));
}

/* A scan of one page, under way. */
struct progress {
    const uint8_t *page;
    size_t count;
    const uint32_t *offsets;
    uint16_t *lines;
    size_t found;
    size_t next; /* the index of the first line not yet judged */
    struct page_prefetch prefetch;
};

ALWAYS_INLINE void finish_vector(struct progress *at, vmask visible)
{
    mask_store_numbers(at->lines + at->found, (unsigned)at->next + 1, visible);
    at->found += mask_count(visible);
    at->next += vec_lanes();
    prefetch_advance(&at->prefetch, at->next);
}

/* Stops at the first vector that needs the whole rule. */
ALWAYS_INLINE void scan_settled(struct progress *at, uint32_t oldest_running)
{
    while (at->next < at->count) {
        const vmask normal = vec_normal_lines(at->page, at->next, at->count);
        vec xmin, xmax, infomask;

        prefetch_advance(&at->prefetch, at->next + vec_lanes() / 2); /* short bursts stall less */
        vec_load_headers(at->page, at->offsets + at->next, &xmin, &xmax, &infomask);
        if (mask_any(vec_unsettled(normal, oldest_running, xmin, xmax, infomask)))
            return;
        finish_vector(at, vec_hinted_live(normal, infomask));
    }
}

ALWAYS_INLINE void scan_rest(struct progress *at, const struct scan *scan, struct page_answer *answer)
{
    struct vector_scan copy = vector_scan_of(scan);
    size_t hint_count = 0, rare_count = 0;

    while (at->next < at->count) {
        const vmask normal = vec_normal_lines(at->page, at->next, at->count);
        vec xmin, xmax, infomask;
        vec hints = vec_splat(0);
        vmask rare = mask_first(0);

        vec_load_headers(at->page, at->offsets + at->next, &xmin, &xmax, &infomask);
        const vmask visible = visible_lanes(&copy, xmin, xmax, infomask, normal, &hints, &rare);
        const vmask hinted = mask_without(vec_has_any(ALL_LANES, hints, UINT16_MAX), rare);

        if (hint_count > 0 || mask_any(hinted)) {
            const vec place = vec_shift_left(vec_load(at->offsets + at->next), 16);

            vec_store_chosen((uint32_t *)answer->hints + hint_count, vec_or(place, hints), hinted);
            hint_count += mask_count(hinted);
        }
        if (rare_count > 0 || mask_any(rare)) {
            mask_store_numbers(answer->undecided + rare_count, (unsigned)at->next + 1, rare);
            rare_count += mask_count(rare);
        }
        finish_vector(at, mask_without(visible, rare));
    }
    answer->hint_count = hint_count;
    answer->undecided_count = rare_count;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    struct progress at = {
        .page = page, .count = page_line_count(page), .offsets = offsets, .lines = answer->visible};

    answer->undecided_count = answer->hint_count = 0;
    if (page_skips_tests(page, scan->reader.snapshot)) {
        prefetch_line_pointers(page, next_page);
        while (at.next < at.count)
            finish_vector(&at, vec_normal_lines(page, at.next, at.count));
    } else {
        at.prefetch = prefetch_begin(page, next_page);
        find_tuples(page, at.count, offsets);
        scan_settled(&at, scan->filter.xmin);
    }
    if (at.next < at.count) {
        if (UNLIKELY(deleters_are_far(scan->reader.snapshot)))
            scan_prefetch_deleters(scan, page);
        scan_rest(&at, scan, answer);
    }
    answer->visible_count = at.found;
}

const struct page_kernel VEC_SYMBOL(page_masked) = {VEC_KERNEL_ID("masked"), &scan_filtered, judge};
