/*
 * The vector page kernel. It goes through a page with the cheapest loop that still works:
 *
 * 1. Settled tuples are hinted and older than the snapshot, so their hints are the whole answer.
 * 2. Tuples that one transaction inserted share one answer.
 * 3. The rest of the page gets the whole rule, from page/rule_vec.h.
 */
#include <assert.h>

#include "page/prefetch.h"
#include "page/rule_vec.h"
#include "page/scalar.h"

/* The infomask bits that the rule reads. */
#define RULE_BITS 0xDFF0u

/* A scan of one page, under way. */
struct progress {
    const uint8_t *page;
    const uint32_t *offsets;
    size_t count;
    size_t next;       /* the index of the first line not yet judged */
    uint16_t *visible; /* where the next visible line goes */
    struct page_prefetch prefetch;
};

/* The sign bit is set if the infomask has that bit. */
ALWAYS_INLINE vec bit_to_sign(vec infomask, uint16_t bit)
{
    return vec_shift_left(infomask, (unsigned)__builtin_clz(bit));
}

/* Of the lanes given, those that need the whole rule. Of the others, *visible gets those that are. */
ALWAYS_INLINE vmask vec_unsettled(vmask lanes, uint32_t oldest_running, vec xmin, vec xmax, vec infomask,
                                  vmask *visible)
{
    const vec committed = bit_to_sign(infomask, HEAP_XMIN_COMMITTED);
    const vec xmin_settled =
        vec_or(vec_and(committed, vec_minus(xmin, oldest_running)), bit_to_sign(infomask, HEAP_XMIN_INVALID));
    const vmask inserted = vec_less_signed(lanes, committed, vec_splat(0));
    const vmask has_xmax = vec_may_have_deleter(infomask, ALL_LANES);
    const vmask deleted =
        vec_bits_are(vec_less_signed(ALL_LANES, vec_minus(xmax, oldest_running), vec_splat(0)), infomask,
                     HEAP_XMAX_COMMITTED | HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK, HEAP_XMAX_COMMITTED);

    *visible = mask_without(inserted, has_xmax);
    return mask_or(vec_less_signed(lanes, vec_splat(UINT32_MAX), xmin_settled),
                   mask_without(mask_and(inserted, has_xmax), deleted));
}

/* Sets the columns' results from an index on. Returns whether any may be undecided. */
static NEVER_INLINE bool apply_rule(const struct scan *scan, struct columns *columns, size_t index,
                                    size_t count, bool any_xmax)
{
    struct state_lookup lookup;

    if (has_quick_states(scan)) {
        if (window_fits_registers(scan))
            index = any_xmax ? apply_quick_rule(scan, columns, index, count, true, true)
                             : apply_quick_rule(scan, columns, index, count, true, false);
        if (index < count)
            index = any_xmax ? apply_quick_rule(scan, columns, index, count, false, true)
                             : apply_quick_rule(scan, columns, index, count, false, false);
        if (index >= count)
            return false;
    }
    do {
        lookup = state_lookup_of(scan);
        apply_general_rule(&lookup, columns, index, count, any_xmax);
    } while (lookup.used_bound && scan->bound != NULL &&
             !commit_bound_confirm(scan->bound, lookup.bound, &scan->statuses));
    return true;
}

/*
 * Makes unusual tuples look like usual ones. A multixact becomes its updater, which may not be hinted, and a
 * lock in the legacy form becomes no xmax. XID_INVALID stands for what only the plain rule can decide.
 */
static NEVER_INLINE void simplify_unusual(const struct scan *scan, struct columns *columns, size_t first,
                                          size_t count)
{
    const uint16_t kind = HEAP_XMAX_IS_MULTI | HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY;
    uint32_t ids[PAGE_LINES_ROOM];
    uint16_t indexes[PAGE_LINES_ROOM];
    size_t found = 0;

    for (size_t i = first; i < count; i += vec_lanes()) {
        const vec infomask = vec_load(columns->results + i);
        const vmask multi = vec_bits_are(ALL_LANES, infomask, kind, HEAP_XMAX_IS_MULTI);
        const vmask locked = vec_bits_are(ALL_LANES, infomask, LEGACY_LOCK_BITS, HEAP_XMAX_EXCL_LOCK);
        const vmask moved =
            vec_has_any(vec_has_none(ALL_LANES, infomask, HEAP_XMIN_FROZEN), infomask, HEAP_MOVED);
        const vec summaries =
            vec_or(vec_load(columns->summaries + i), vec_where(locked, XMAX_ROW & ROW_INVALID));

        vec_store(
            columns->summaries + i,
            vec_select(multi, vec_bits(summaries, ~(XMAX_ROW | XMAX_HINTS << VERDICT_SHIFT)), summaries));
        vec_store(columns->xmins + i,
                  vec_select(moved, vec_splat(XID_INVALID), vec_load(columns->xmins + i)));
        vec_store_chosen(ids + found, vec_load(columns->xmaxes + i), multi);
        mask_store_numbers(indexes + found, (unsigned)i, multi);
        found += mask_count(multi);
    }
    multis_to_updaters(&scan->reader.logs->multis, ids, found);
    for (size_t i = 0; i < found; i++)
        columns->xmaxes[indexes[i]] = ids[i];
}

ALWAYS_INLINE void finish_vector(struct progress *at, vmask visible)
{
    mask_store_numbers(at->visible, (unsigned)at->next + 1, visible);
    at->visible += mask_count(visible);
    at->next += vec_lanes();
}

/* Loads the next vector of headers. Returns the lanes that have one. */
ALWAYS_INLINE vmask load_next(struct progress *at, vec *xmin, vec *xmax, vec *infomask)
{
    prefetch_advance(&at->prefetch, at->next + vec_lanes());
    vec_load_headers(at->page, at->offsets + at->next, xmin, xmax, infomask);
    return vec_has_tuple(at->offsets + at->next);
}

/* Stops at the first vector with an unsettled tuple. */
ALWAYS_INLINE void judge_settled(struct progress *at, uint32_t oldest_running)
{
    while (at->next < at->count) {
        vec xmin, xmax, infomask;
        const vmask lanes = load_next(at, &xmin, &xmax, &infomask);
        vmask visible;

        if (mask_any(vec_unsettled(lanes, oldest_running, xmin, xmax, infomask, &visible)))
            return;
        finish_vector(at, visible);
    }
}

/*
 * Rows that one transaction inserted, and that nobody has touched since, share one answer. This applies the
 * rule to the next tuple, and stops at the first vector that has a tuple unlike it.
 */
ALWAYS_INLINE void judge_alike(struct progress *at, const struct scan *scan, struct columns *columns,
                               struct page_answer *answer)
{
    const uint8_t *first = at->page + at->offsets[at->next];
    const uint8_t *later = at->page + at->offsets[min_u64(at->next + 2 * vec_lanes(), at->count) - 1];
    const uint32_t xid = tuple_xmin(first);
    const uint16_t bits = tuple_infomask(first) & RULE_BITS;

    if (first == at->page || tuple_xmin(later) != xid ||
        (bits & (HEAP_XMAX_INVALID | HEAP_XMIN_INVALID | HEAP_MOVED)) != HEAP_XMAX_INVALID)
        return;
    vec_store(columns->xmins, vec_splat(xid));
    vec_store(columns->summaries,
              vec_keep(mask_first(1), vec_summarize(vec_splat(0), vec_splat(bits), mask_first(0))));
    apply_rule(scan, columns, 0, 1, false);

    const vec result = vec_splat(columns->results[0]);

    if (mask_any(vec_got(result, UNDECIDED)))
        return;
    const vec hints = vec_bits(result, ANY_HINT << VERDICT_SHIFT);
    const vmask any_hints = vec_got(result, ANY_HINT), visible = vec_got(result, IS_VISIBLE);
    size_t hint_count = answer->hint_count;

    while (at->next < at->count) {
        vec xmin, xmax, infomask;
        const vmask lanes = load_next(at, &xmin, &xmax, &infomask);

        if (mask_any(
                mask_without(lanes, vec_bits_are(vec_is(ALL_LANES, xmin, xid), infomask, RULE_BITS, bits))))
            break;
        vec_store_chosen((uint32_t *)answer->hints + hint_count,
                         vec_or(vec_shift_left(vec_load(at->offsets + at->next), 16), hints), lanes);
        hint_count += mask_count(mask_and(lanes, any_hints));
        finish_vector(at, mask_and(lanes, visible));
    }
    answer->hint_count = hint_count;
}

ALWAYS_INLINE void judge_rest(struct progress *at, const struct scan *scan, struct columns *columns,
                              struct page_answer *answer)
{
    const size_t first = at->next;
    vec any_bits = vec_splat(0), xmax_bits = vec_splat(0);

    for (; at->next < at->count; at->next += vec_lanes()) {
        vec xmin, xmax, infomask;
        const vmask lanes = load_next(at, &xmin, &xmax, &infomask);

        infomask = vec_keep(lanes, infomask);
        const vmask has_xmax = vec_may_have_deleter(infomask, lanes);

        vec_store(columns->xmins + at->next, xmin);
        vec_store(columns->xmaxes + at->next, xmax);
        vec_store(columns->summaries + at->next,
                  vec_keep(lanes, vec_summarize(vec_load(at->offsets + at->next), infomask, has_xmax)));
        vec_store(columns->results + at->next, infomask); /* for simplify_unusual() */
        any_bits = vec_or(any_bits, infomask);
        xmax_bits = vec_or(xmax_bits, vec_keep(has_xmax, vec_or(infomask, vec_splat(1))));
    }
    if (UNLIKELY(mask_any(
            mask_or(vec_unusual_xmax(xmax_bits, ALL_LANES), vec_has_any(ALL_LANES, any_bits, HEAP_MOVED)))))
        simplify_unusual(scan, columns, first, at->count);

    const bool any_undecided =
        apply_rule(scan, columns, first, at->count, mask_any(vec_has_any(ALL_LANES, xmax_bits, 1)));
    size_t hint_count = answer->hint_count;

    for (at->next = first; at->next < at->count;) {
        const vec results = vec_load(columns->results + at->next);
        const vmask hinted = mask_without(vec_got(results, ANY_HINT), vec_got(results, UNDECIDED));

        vec_store_chosen((uint32_t *)answer->hints + hint_count,
                         vec_bits(results, 0xFFFF0000 | ANY_HINT << VERDICT_SHIFT), hinted);
        hint_count += mask_count(hinted);
        if (any_undecided && UNLIKELY(mask_any(vec_got(results, UNDECIDED)))) {
            mask_store_numbers(answer->undecided + answer->undecided_count, (unsigned)at->next + 1,
                               vec_got(results, UNDECIDED));
            answer->undecided_count += mask_count(vec_got(results, UNDECIDED));
        }
        finish_vector(at, vec_got(results, IS_VISIBLE));
    }
    answer->hint_count = hint_count;
}

/* Kept apart, so that a settled page does not pay for this function's stack and registers. */
static NEVER_INLINE uint16_t *judge_unsettled(struct progress at, const struct scan *scan,
                                              struct page_answer *answer)
{
    struct columns columns;

    judge_alike(&at, scan, &columns, answer);
    if (at.next < at.count)
        judge_rest(&at, scan, &columns, answer);
    return at.visible;
}

/* A first tuple with no data is too near the end of the page for a vector to load, so the scalar rule takes
 * it. */
ALWAYS_INLINE bool skip_first_line(struct progress *at, const struct scan *scan, uint32_t *offsets,
                                   struct page_answer *answer)
{
    if (scan->statuses.read != NULL)
        return false;
    fast_path_judge_lines(scan, at->page, 1, answer);
    at->visible += answer->visible_count;
    at->next = 1;
    return find_tuples(at->page, 1, at->count, offsets);
}

static NEVER_INLINE void leave_undecided(const uint8_t *page, size_t count, struct page_answer *answer)
{
    answer->undecided_count = answer->hint_count = 0;
    for (unsigned line = 1; line <= count; line++)
        if (line_state(page_line(page, line)) == LP_NORMAL)
            answer->undecided[answer->undecided_count++] = (uint16_t)line;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    struct progress at = {
        .page = page, .offsets = offsets, .count = page_line_count(page), .visible = answer->visible};

    assert(scan->has_tables);
    answer->undecided_count = answer->hint_count = 0;
    if (page_skips_tests(page, scan->reader.snapshot)) {
        prefetch_line_pointers((unsigned)at.count, next_page);
        while (at.next < at.count)
            finish_vector(&at, vec_normal_lines(page, at.next, at.count));
    } else if (UNLIKELY(line_offset(page_line(page, 1)) > LOADABLE_OFFSET_MAX && at.count > 0)
                   ? skip_first_line(&at, scan, offsets, answer)
                   : find_tuples(page, 0, at.count, offsets)) {
        at.prefetch = prefetch_begin(page, (unsigned)at.count, next_page);
        judge_settled(&at, scan->xmin);
        if (at.next < at.count)
            at.visible = judge_unsettled(at, scan, answer);
    } else {
        at.visible = answer->visible;
        leave_undecided(page, at.count, answer);
    }
    answer->visible_count = (size_t)(at.visible - answer->visible);
}

const struct page_kernel VEC_SYMBOL(page_masked) = {VEC_KERNEL_ID("masked"), &scan_by_subtrans, judge};
const struct page_kernel VEC_SYMBOL(page_clog_first) = {VEC_KERNEL_ID("clog-first"), &scan_by_clog, judge};
