/* What the loops of the vector page kernel share: their place in a page, and how they add to the answer. */
#pragma once

#include "page/kernel.h"
#include "page/prefetch.h"
#include "page/rule_vec.h"

/*
 * A scan of one page, under way. Each loop is a function of its own that works on a copy of this and of the
 * scan. Otherwise the compiler runs out of registers, or reloads them after every store.
 */
struct page_progress {
    const uint8_t *page;
    const uint32_t *offsets;
    size_t count;
    size_t next;             /* the index of the first line not yet judged */
    uint16_t *visible;       /* where the next visible line goes */
    struct page_hint *hints; /* and the next hint */
    struct page_prefetch prefetch;
};

ALWAYS_INLINE void save_progress(struct page_progress *shared, const struct page_progress *copy)
{
    shared->next = copy->next;
    shared->visible = copy->visible;
    shared->hints = copy->hints;
    shared->prefetch.at = copy->prefetch.at;
    shared->prefetch.due = copy->prefetch.due;
}

/* Loads the next vector of headers. Returns the lanes that have one. */
ALWAYS_INLINE vmask load_next(const struct page_progress *at, vec *xmin, vec *xmax, vec *infomask)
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

ALWAYS_INLINE void finish_vector(struct page_progress *at, vmask visible)
{
    at->visible = store_lines(at->visible, at->next, visible);
    at->next += vec_lanes();
    prefetch_turn(&at->prefetch);
}

ALWAYS_INLINE void finish_with_hints(struct page_progress *at, vec verdicts)
{
    const vec hints = vec_bits(verdicts, ANY_HINT << VERDICT_SHIFT);
    const vmask hinted = vec_got(verdicts, ANY_HINT);

    vec_store_chosen((uint32_t *)at->hints, vec_or(hints, vec_load(at->offsets + at->next)), hinted);
    at->hints += mask_count(hinted);
    finish_vector(at, vec_is_visible(verdicts));
}

/* Whether the next tuple is unhinted and older than an offset from xmin, as its neighbours then tend to be.
 */
static inline bool starts_before(const struct page_progress *at, const struct scan *scan, int32_t offset)
{
    const uint8_t *tuple = at->page + at->offsets[at->next];

    return tuple != at->page && !(tuple_infomask(tuple) & HEAP_XMIN_FROZEN) &&
           (int32_t)(tuple_xmin(tuple) - scan->xmin) < offset;
}
