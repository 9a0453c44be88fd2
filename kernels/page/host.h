/* The host that the benchmark and libvisibility give a page kernel: it settles the rest with the plain rule.
 */
#pragma once

#include <assert.h>

#include "page/kernel.h"

/* The part of page_judge() that few pages need. */
bool page_settle(const struct scan *scan, const uint8_t *page, bool presume_crash, struct page_answer *answer,
                 struct fault *fault);

/*
 * Runs a kernel and settles its undecided lines, without changing the page. A line whose status is absent
 * from logs that may be stale stays undecided, unless presume_crash is set; it gets no hint either way. A
 * line that the logs cannot answer for stays undecided too, and then the result is false and *fault, which
 * must be clear, is raised.
 */
ALWAYS_INLINE bool page_judge(const struct page_kernel *kernel, const struct scan *scan, const uint8_t *page,
                              const uint8_t *next_page, bool presume_crash, struct page_answer *answer,
                              struct fault *fault)
{
    assert((uintptr_t)page % TUPLE_ALIGN == 0 && fault->kind == FAULT_NONE);
    kernel->judge(scan, page, next_page, answer);
    return LIKELY(answer->undecided_count == 0) || page_settle(scan, page, presume_crash, answer, fault);
}

/* Threads may do this to one page at once. */
static inline void page_store_hints(uint8_t *page, const struct page_answer *answer)
{
    const size_t count = answer->hint_count;

#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        tuple_add_hints(page + answer->hints[i].offset, answer->hints[i].bits);
}

/* A whole scan by a kernel, with the contract of page_visible_lines(). next_page is only prefetched. */
ALWAYS_INLINE int page_scan(const struct page_kernel *kernel, const struct scan *scan, uint8_t *page,
                            const uint8_t *next_page, uint16_t *lines, struct fault *fault)
{
    struct page_answer answer;

    answer.visible = lines;
    if (!page_judge(kernel, scan, page, next_page, true, &answer, fault))
        return -1;
    page_store_hints(page, &answer);
    return (int)answer.visible_count;
}
