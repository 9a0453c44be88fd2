/*
 * The vector page kernel. It goes through a page with the cheapest loop that still works. Each loop stops at
 * the first vector of tuples that it cannot decide, and the next takes over from there.
 */
#include <assert.h>

#include "page/oracle.h"
#include "page/prefetch.h"
#include "page/quick_states_vec.h"
#include "page/rule_vec.h"
#include "page/scalar.h"
#include "page/states_vec.h"

/* The infomask bits that the rule reads. In columns, a bit below them marks an xmax that was a multixact. */
#define RULE_BITS 0xDFF0u
#define XMAX_IS_UPDATER 0x0004u
/* Where xmins rise no faster than this, those of one vector are likely to share a permute. */
#define RISE_PER_LINE_MAX 4u

/* A scan of one page, under way. */
struct progress {
    const uint8_t *page;
    const uint32_t *offsets;
    size_t count;
    size_t next;             /* the index of the first line not yet judged */
    uint16_t *visible;       /* where the next visible line goes */
    struct page_hint *hints; /* and the next hint */
    struct page_prefetch prefetch;
};

/* The headers of the rest of a page, for the loops that take several passes. */
struct columns {
    _Alignas(64) uint32_t xmins[PAGE_LINES_ROOM];
    uint32_t xmaxes[PAGE_LINES_ROOM];
    uint32_t infomasks[PAGE_LINES_ROOM]; /* RULE_BITS only; a line with no tuple looks aborted */
};

/*
 * Defines a function that runs a loop on a copy of the progress. With the loops in one function, or the
 * progress in memory, the compiler runs out of registers.
 */
#define DEFINE_LOOP(name, call)                                                                              \
    static NEVER_INLINE void name(struct progress *shared, const struct scan *shared_scan,                   \
                                  struct columns *columns)                                                   \
    {                                                                                                        \
        struct progress progress = *shared, *at = &progress;                                                 \
        const struct scan copy = *shared_scan, *scan = &copy;                                                \
                                                                                                             \
        (void)columns;                                                                                       \
        call;                                                                                                \
        shared->next = at->next;                                                                             \
        shared->visible = at->visible;                                                                       \
        shared->hints = at->hints;                                                                           \
        shared->prefetch.at = at->prefetch.at;                                                               \
        shared->prefetch.due = at->prefetch.due;                                                             \
    }

/* Loads the next vector of headers. Returns the lanes that have one. */
ALWAYS_INLINE vmask load_next(const struct progress *at, vec *xmin, vec *xmax, vec *infomask)
{
    vec_load_headers(at->page, at->offsets + at->next, xmin, xmax, infomask);
    return vec_has_tuple(at->offsets + at->next);
}

/* Appends the chosen lines of the vector at an index, and returns the list's new end. */
ALWAYS_INLINE uint16_t *store_lines(uint16_t *end, size_t index, vmask chosen)
{
    mask_store_numbers(end, (unsigned)index + 1, chosen);
    return end + mask_count(chosen);
}

ALWAYS_INLINE void finish_vector(struct progress *at, vmask visible)
{
    at->visible = store_lines(at->visible, at->next, visible);
    at->next += vec_lanes();
    prefetch_turn(&at->prefetch);
}

ALWAYS_INLINE void finish_with_hints(struct progress *at, vec verdicts)
{
    const vec hints = vec_bits(verdicts, ANY_HINT << VERDICT_SHIFT);
    const vmask hinted = vec_got(verdicts, ANY_HINT);

    vec_store_chosen((uint32_t *)at->hints, vec_or(hints, vec_load(at->offsets + at->next)), hinted);
    at->hints += mask_count(hinted);
    finish_vector(at, vec_is_visible(verdicts));
}

/* The lanes with a multixact that has an updater, a lock in the legacy form, or a tuple moved before 9.0. */
ALWAYS_INLINE vmask vec_unusual(vmask lanes, vec infomask)
{
    return mask_or(vec_unusual_xmax(infomask, vec_may_have_deleter(infomask, lanes)),
                   vec_has_any(lanes, infomask, HEAP_MOVED));
}

/* Tuples that their hints settle. Returns whether it stopped for just one unusual tuple. */
ALWAYS_INLINE bool judge_settled(struct progress *at, uint32_t oldest_running)
{
    while (at->next < at->count) {
        vec xmin, xmax, infomask;
        const vmask lanes = load_next(at, &xmin, &xmax, &infomask);
        vmask visible;

        const vmask unsettled = vec_unsettled(lanes, oldest_running, xmin, xmax, infomask, &visible);

        if (mask_any(unsettled))
            return mask_count(unsettled) == 1 && mask_any(vec_unusual(unsettled, infomask)) &&
                   vec_lanes() > 1;
        finish_vector(at, visible);
    }
    return false;
}

/*
 * Usual tuples whose states one permute finds: under a narrow snapshot, or with `sliding` where xmins rise
 * slowly through the page. Each turn loads one vector and stores the one before, so that their latencies
 * overlap.
 */
ALWAYS_INLINE void judge_from_registers(struct progress *at, const struct scan *scan, bool sliding,
                                        bool with_xmax)
{
    vec xmin, xmax, infomask;
    vmask lanes = load_next(at, &xmin, &xmax, &infomask);

    while (true) {
        vmask missed = mask_first(0);
        const vec inserters = sliding ? vec_sliding_states(scan, tuple_xmin(at->page + at->offsets[at->next]),
                                                           xmin, lanes, &missed)
                                      : vec_register_states(scan, xmin);
        const vec deleters = with_xmax ? vec_deleter_verdicts(infomask, vec_register_states(scan, xmax))
                                       : vec_splat(NOT_DELETED);

        missed = mask_or(missed, with_xmax ? vec_unusual(lanes, infomask)
                                           : mask_or(vec_may_have_deleter(infomask, lanes),
                                                     vec_has_any(lanes, infomask, HEAP_MOVED)));
        const vec verdicts = vec_verdicts(lanes, vec_inserter_verdicts(infomask, inserters), deleters);
        const size_t following = at->next + vec_lanes();

        if (following < at->count) {
            vec_load_headers(at->page, at->offsets + following, &xmin, &xmax, &infomask);
            lanes = vec_has_tuple(at->offsets + following);
        }
        if (UNLIKELY(mask_any(mask_or(vec_got(verdicts, UNDECIDED), missed))))
            return;
        finish_with_hints(at, verdicts);
        if (at->next >= at->count)
            return;
    }
}

/* Verdicts for the columns from an index on, whatever their XIDs are. This is the only loop that asks the
 * host. */
static NEVER_INLINE void find_verdicts(const struct scan *scan, const struct columns *columns, size_t first,
                                       size_t count, uint32_t *restrict verdicts)
{
    struct state_lookup lookup;
    vmask unsure;

    do {
        lookup = state_lookup_of(scan);
        for (size_t i = first; i < count; i += vec_lanes()) {
            const vec infomask = vec_load(columns->infomasks + i);
            const vec states =
                vec_xid_states(&lookup, vec_load(columns->xmins + i),
                               vec_bits_are(ALL_LANES, infomask, HEAP_XMIN_FROZEN, HEAP_XMIN_COMMITTED),
                               vec_has_none(ALL_LANES, infomask, HEAP_XMIN_FROZEN), &unsure);

            vec_store(verdicts + i,
                      vec_select(unsure, vec_splat(XMIN_UNKNOWN), vec_inserter_verdicts(infomask, states)));
        }
        for (size_t i = first; i < count; i += vec_lanes()) {
            const vec infomask = vec_load(columns->infomasks + i), inserters = vec_load(verdicts + i);
            const vmask has_xmax =
                vec_may_have_deleter(infomask, vec_has_any(ALL_LANES, inserters, IS_VISIBLE));
            const vmask unhinted = vec_has_none(has_xmax, infomask, HEAP_XMAX_COMMITTED);
            vec deleters = vec_splat(NOT_DELETED);

            if (mask_any(has_xmax)) {
                const vec states = vec_xid_states(&lookup, vec_load(columns->xmaxes + i),
                                                  mask_without(has_xmax, unhinted), unhinted, &unsure);

                deleters = vec_select(unsure, vec_splat(DELETED | XMAX_UNKNOWN),
                                      vec_deleter_verdicts(infomask, states));
            }
            vec_store(verdicts + i, vec_verdicts(ALL_LANES, inserters, deleters));
        }
    } while (lookup.used_bound && scan->bound != NULL &&
             !commit_bound_confirm(scan->bound, lookup.bound, &scan->statuses));
}

ALWAYS_INLINE void repeat_verdict(struct progress *at, uint32_t xid, uint16_t bits, uint32_t verdict)
{
    const vec hints = vec_splat(verdict & ANY_HINT << VERDICT_SHIFT);
    const size_t hints_each = (verdict & ANY_HINT << VERDICT_SHIFT) != 0;
    const vmask visible = vec_is_visible(vec_splat(verdict));

    while (at->next < at->count) {
        vec xmin, xmax, infomask;

        load_next(at, &xmin, &xmax, &infomask);
        const vmask lines = mask_first(at->count - at->next);
        const vmask alike =
            vec_bits_are(vec_is(vec_has_tuple(at->offsets + at->next), xmin, xid), infomask, RULE_BITS, bits);

        if (mask_any(mask_without(lines, alike)))
            return;
        vec_store((uint32_t *)at->hints, vec_or(hints, vec_load(at->offsets + at->next)));
        at->hints += hints_each * min_u64(at->count - at->next, vec_lanes());
        finish_vector(at, mask_and(lines, visible));
    }
}

DEFINE_LOOP(loop_alike, (void)scan;
            repeat_verdict(at, columns->xmins[0], (uint16_t)columns->infomasks[0], columns->xmaxes[0]))

/* Untouched rows of one transaction, as a bulk load leaves them. They share the verdict of the first. */
ALWAYS_INLINE void judge_alike(struct progress *at, const struct scan *scan, struct columns *columns)
{
    const uint8_t *first = at->page + at->offsets[at->next];
    const uint32_t xid = tuple_xmin(first);
    const uint16_t bits = tuple_infomask(first) & RULE_BITS;
    uint32_t first_verdict[VEC_LANES_MAX];

    /* A few vectors would not repay finding the verdict. */
    if (at->count - at->next < 3 * vec_lanes() ||
        (bits & (HEAP_XMAX_INVALID | HEAP_XMIN_INVALID | HEAP_MOVED)) != HEAP_XMAX_INVALID ||
        first == at->page)
        return;
    vec_store(columns->xmins, vec_splat(xid));
    vec_store(columns->infomasks, vec_select(mask_first(1), vec_splat(bits), vec_splat(HEAP_XMIN_INVALID)));
    find_verdicts(scan, columns, 0, 1, first_verdict);
    if (first_verdict[0] & UNDECIDED << VERDICT_SHIFT)
        return;

    columns->xmaxes[0] = first_verdict[0];
    loop_alike(at, scan, columns);
}

/*
 * Makes unusual tuples look like usual ones. A multixact becomes its updater, and a lock in the legacy form
 * becomes no xmax. XID_INVALID, whose state is unknown, stands for what only the plain rule can decide.
 */
static NEVER_INLINE void simplify_unusual(const struct scan *scan, struct columns *columns, size_t first,
                                          size_t count)
{
    uint32_t ids[PAGE_LINES_ROOM];
    uint16_t indexes[PAGE_LINES_ROOM];
    size_t found = 0;

    for (size_t i = first; i < count; i += vec_lanes()) {
        const vec infomask = vec_load(columns->infomasks + i);
        const vmask multi =
            vec_has_any(vec_may_have_deleter(infomask, ALL_LANES), infomask, HEAP_XMAX_IS_MULTI);
        const vmask locked = vec_bits_are(ALL_LANES, infomask, LEGACY_LOCK_BITS, HEAP_XMAX_EXCL_LOCK);
        const vmask moved =
            vec_has_any(vec_has_none(ALL_LANES, infomask, HEAP_XMIN_FROZEN), infomask, HEAP_MOVED);
        const vec updated =
            vec_or(vec_bits(infomask, ~(uint32_t)HEAP_XMAX_COMMITTED), vec_splat(XMAX_IS_UPDATER));

        vec_store(columns->infomasks + i,
                  vec_select(multi, updated, vec_or(infomask, vec_where(locked, HEAP_XMAX_LOCK_ONLY))));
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

/* A multixact is never hinted, since its lockers may outlive its updater. */
ALWAYS_INLINE vec without_updater_hints(vec verdicts, vec infomask)
{
    return vec_select(vec_has_none(ALL_LANES, infomask, XMAX_IS_UPDATER), verdicts,
                      vec_bits(verdicts, ~((uint32_t)XMAX_HINTS << VERDICT_SHIFT)));
}

/* What load_columns() found. */
struct column_traits {
    bool any_xmax;
    bool any_unusual;
};

static NEVER_INLINE struct column_traits load_columns(const struct progress *at, const struct scan *scan,
                                                      struct columns *columns)
{
    vec any_bits = vec_splat(0), xmax_bits = vec_splat(0);

    for (size_t i = at->next; i < at->count; i += vec_lanes()) {
        vec xmin, xmax, infomask;

        vec_load_headers(at->page, at->offsets + i, &xmin, &xmax, &infomask);
        infomask = vec_select(vec_has_tuple(at->offsets + i), vec_bits(infomask, RULE_BITS),
                              vec_splat(HEAP_XMIN_INVALID | HEAP_XMAX_INVALID));
        vec_store(columns->xmins + i, xmin);
        vec_store(columns->xmaxes + i, xmax);
        vec_store(columns->infomasks + i, infomask);
        any_bits = vec_or(any_bits, infomask);
        xmax_bits = vec_or(
            xmax_bits, vec_keep(vec_may_have_deleter(infomask, ALL_LANES), vec_or(infomask, vec_splat(1))));
    }
    const struct column_traits traits = {mask_any(vec_has_any(ALL_LANES, xmax_bits, 1)),
                                         mask_any(mask_or(vec_unusual_xmax(xmax_bits, ALL_LANES),
                                                          vec_has_any(ALL_LANES, any_bits, HEAP_MOVED)))};

    if (UNLIKELY(traits.any_unusual))
        simplify_unusual(scan, columns, at->next, at->count);
    return traits;
}

/*
 * Tuples whose unhinted XIDs are in the table of recent states, or with_clog, in clog. Vectors work out where
 * the states are, and plain loads in a loop of their own then read them, which is faster than gathers.
 */
ALWAYS_INLINE void judge_from_memory(struct progress *at, const struct scan *scan,
                                     const struct columns *columns, bool with_clog, bool with_xmax,
                                     bool with_updaters)
{
    const struct clog clog = *scan->statuses.clog;
    const uint8_t *const sources[] = {(const uint8_t *)scan->recent.words, clog.bits};
    _Alignas(64) uint32_t xmin_places[PAGE_LINES_ROOM], xmax_places[PAGE_LINES_ROOM];
    uint16_t bytes[PAGE_LINES_ROOM];

    for (size_t i = at->next; i < at->count; i += vec_lanes()) {
        const vec infomask = vec_load(columns->infomasks + i);
        const vec xmin = vec_load(columns->xmins + i), xmax = vec_load(columns->xmaxes + i);
        vec inserters = vec_table_places(scan, xmin), deleters = vec_table_places(scan, xmax);

        if (with_clog) {
            inserters = vec_add_clog_places(&clog, inserters, xmin,
                                            vec_has_none(ALL_LANES, infomask, HEAP_XMIN_FROZEN));
            deleters = vec_add_clog_places(
                &clog, deleters, xmax,
                vec_has_none(ALL_LANES, infomask,
                             HEAP_XMAX_COMMITTED | HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY));
        }
        vec_store(xmin_places + i, inserters);
        if (with_xmax)
            vec_store(xmax_places + i, deleters);
    }
    for (size_t i = at->next; i < at->count; i += vec_lanes())
#pragma GCC unroll 16
        for (size_t lane = i; lane < i + vec_lanes(); lane++)
            bytes[lane] =
                (uint16_t)(byte_at_place(sources, xmin_places[lane], with_clog) |
                           (with_xmax ? byte_at_place(sources, xmax_places[lane], with_clog) << 8 : 0));
    while (at->next < at->count) {
        const vec infomask = vec_load(columns->infomasks + at->next),
                  both = vec_load_halves(bytes + at->next);
        const vec inserters = vec_inserter_verdicts(
            infomask, vec_states_in_bytes(both, vec_load(xmin_places + at->next), with_clog));
        const vec deleters =
            !with_xmax ? vec_splat(NOT_DELETED)
                       : vec_deleter_verdicts(infomask, vec_states_in_bytes(vec_shift_right(both, 8),
                                                                            vec_load(xmax_places + at->next),
                                                                            with_clog));
        const vec verdicts = vec_verdicts(ALL_LANES, inserters, deleters);

        if (UNLIKELY(mask_any(vec_got(verdicts, UNDECIDED))))
            return;
        finish_with_hints(at, with_updaters ? without_updater_hints(verdicts, infomask) : verdicts);
    }
}

static NEVER_INLINE void judge_any(struct progress *at, const struct scan *scan,
                                   const struct columns *columns, struct page_answer *answer)
{
    _Alignas(64) uint32_t all_verdicts[PAGE_LINES_ROOM];

    find_verdicts(scan, columns, at->next, at->count, all_verdicts);
    while (at->next < at->count) {
        vec verdicts =
            without_updater_hints(vec_load(all_verdicts + at->next), vec_load(columns->infomasks + at->next));
        const vmask undecided = vec_got(verdicts, UNDECIDED);

        if (mask_any(undecided)) {
            mask_store_numbers(answer->undecided + answer->undecided_count, (unsigned)at->next + 1,
                               undecided);
            answer->undecided_count += mask_count(undecided);
            verdicts = vec_select(undecided, vec_splat(0), verdicts);
        }
        finish_with_hints(at, verdicts);
    }
}

DEFINE_LOOP(loop_from_registers, judge_from_registers(at, scan, false, true))
DEFINE_LOOP(loop_sliding, judge_from_registers(at, scan, true, true))
DEFINE_LOOP(loop_sliding_xmins, judge_from_registers(at, scan, true, false))
DEFINE_LOOP(loop_from_table_xmins, judge_from_memory(at, scan, columns, false, false, false))
DEFINE_LOOP(loop_from_table, judge_from_memory(at, scan, columns, false, true, false))
DEFINE_LOOP(loop_from_table_updaters, judge_from_memory(at, scan, columns, false, true, true))
DEFINE_LOOP(loop_from_clog, judge_from_memory(at, scan, columns, true, true, true))

/* Whether the next tuple is unhinted and older than an offset from xmin, as its neighbours then tend to be.
 */
static inline bool starts_before(const struct progress *at, const struct scan *scan, int32_t offset)
{
    const uint8_t *tuple = at->page + at->offsets[at->next];

    return tuple != at->page && !(tuple_infomask(tuple) & HEAP_XMIN_FROZEN) &&
           (int32_t)(tuple_xmin(tuple) - scan->xmin) < offset;
}

static NEVER_INLINE void judge_unsettled(struct progress *at, const struct scan *scan,
                                         struct page_answer *answer)
{
    const bool quick = has_quick_states(scan);
    struct columns columns;

    const uint32_t first_xmin = tuple_xmin(at->page + at->offsets[at->next]);
    const uint32_t rise = tuple_xmin(at->page + at->offsets[at->count - 1]) - first_xmin;

    if (rise == 0)
        judge_alike(at, scan, &columns);
    if (quick && at->next < at->count) {
        if (window_fits_registers(scan) && !starts_before(at, scan, oldest_in_registers(scan)))
            loop_from_registers(at, scan, &columns);
        else if (rise <= RISE_PER_LINE_MAX * (at->count - at->next))
            (window_fits_registers(scan) ? loop_sliding : loop_sliding_xmins)(at, scan, &columns);
    }
    if (at->next >= at->count)
        return;

    const struct column_traits traits = load_columns(at, scan, &columns);

    if (quick && !starts_before(at, scan, scan->recent.first_offset))
        (traits.any_unusual ? loop_from_table_updaters
         : traits.any_xmax  ? loop_from_table
                            : loop_from_table_xmins)(at, scan, &columns);
    if (quick && at->next < at->count && scan->statuses.read == NULL)
        loop_from_clog(at, scan, &columns);
    if (at->next < at->count)
        judge_any(at, scan, &columns, answer);
}

static NEVER_INLINE unsigned plain_answer(const struct scan *scan, const uint8_t *tuple)
{
    return answer_with(TUNED_ORACLE, scan, tuple);
}

/* Where nearly all tuples are settled, a multixact here and there costs least in the host's plain rule. */
static NEVER_INLINE void leave_unsettled(struct progress *shared, const struct scan *scan,
                                         struct page_answer *answer)
{
    struct progress progress = *shared, *at = &progress;
    const uint32_t oldest_running = scan->xmin;
    uint16_t *undecided = answer->undecided + answer->undecided_count;

    while (at->next < at->count) {
        vec xmin, xmax, infomask;
        const vmask lanes = load_next(at, &xmin, &xmax, &infomask);
        vmask visible;
        const vmask unsettled = vec_unsettled(lanes, oldest_running, xmin, xmax, infomask, &visible);

        undecided = store_lines(undecided, at->next, unsettled);
        finish_vector(at, mask_without(visible, unsettled));
    }
    answer->undecided_count = (size_t)(undecided - answer->undecided);
    shared->visible = at->visible;
}

/* A first tuple with no data is too near the end of the page for a vector to load, so the scalar rule takes
 * it. */
ALWAYS_INLINE bool skip_first_line(struct progress *at, const struct scan *scan, uint32_t *offsets,
                                   struct page_answer *answer)
{
    if (scan->statuses.read != NULL)
        return false;
    judge_each_tuple(plain_answer, scan, at->page, 1, NULL, answer);
    at->visible += answer->visible_count;
    at->hints += answer->hint_count;
    at->next = 1;
    return find_tuples(at->page, 1, at->count, offsets);
}

static NEVER_INLINE void leave_undecided(const uint8_t *page, size_t count, struct page_answer *answer)
{
    answer->undecided_count = 0;
    for (unsigned line = 1; line <= count; line++)
        if (line_state(page_line(page, line)) == LP_NORMAL)
            answer->undecided[answer->undecided_count++] = (uint16_t)line;
}

static NEVER_INLINE void judge_all_visible(const uint8_t *page, const uint8_t *next_page,
                                           struct page_answer *answer)
{
    const size_t count = page_line_count(page);
    uint16_t *visible = answer->visible;
    size_t first = 0;

    prefetch_line_pointers((unsigned)count, next_page);
    for (; first + vec_lanes() < count; first += vec_lanes())
        visible = store_lines(visible, first, vec_normal_lines(page, first, ALL_LANES));
    visible = store_lines(visible, first, vec_normal_lines(page, first, mask_first(count - first)));
    answer->visible_count = (size_t)(visible - answer->visible);
    answer->undecided_count = answer->hint_count = 0;
}

static NEVER_INLINE void judge_tested(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                                      struct page_answer *answer)
{
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    struct progress at = {.page = page,
                          .offsets = offsets,
                          .count = page_line_count(page),
                          .visible = answer->visible,
                          .hints = answer->hints};

    assert(scan->has_tables);
    answer->undecided_count = 0;
    if (UNLIKELY(line_offset(page_line(page, 1)) > LOADABLE_OFFSET_MAX && at.count > 0)
            ? skip_first_line(&at, scan, offsets, answer)
            : find_tuples(page, 0, at.count, offsets)) {
        at.prefetch = prefetch_begin(page, (unsigned)at.count,
                                     (unsigned)((at.count + vec_lanes() - 1) / vec_lanes()), next_page);
        const bool few_unusual = judge_settled(&at, scan->xmin);

        if (at.next < at.count) {
            struct progress rest = at;

            if (few_unusual && scan->statuses.read == NULL)
                leave_unsettled(&rest, scan, answer);
            else
                judge_unsettled(&rest, scan, answer);
            at.visible = rest.visible;
            at.hints = rest.hints;
        }
    } else {
        at.visible = answer->visible;
        at.hints = answer->hints;
        leave_undecided(page, at.count, answer);
    }
    answer->hint_count = (size_t)(at.hints - answer->hints);
    answer->visible_count = (size_t)(at.visible - answer->visible);
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    if (page_skips_tests(page, scan->reader.snapshot))
        judge_all_visible(page, next_page, answer);
    else
        judge_tested(scan, page, next_page, answer);
}

const struct page_kernel VEC_SYMBOL(page_masked) = {VEC_KERNEL_ID("masked"), &scan_by_subtrans, judge};
const struct page_kernel VEC_SYMBOL(page_clog_first) = {VEC_KERNEL_ID("clog-first"), &scan_by_clog, judge};
