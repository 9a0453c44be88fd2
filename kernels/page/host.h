/* The host that the benchmark and libvisibility give a page kernel: it settles the rest with the plain rule.
 */
#pragma once

#include "page/kernel.h"

/*
 * Settles what it can of an answer's undecided lines, without changing the page. Those that the logs cannot
 * answer for stay undecided, and the first one's fault is raised. So do those whose status is absent from
 * logs that may be stale, unless presume_crash is set; they get no hint either way.
 */
void page_settle(const struct scan *scan, const uint8_t *page, bool presume_crash, struct page_answer *answer,
                 struct fault *fault);

/* Threads may do this to one page at once. */
static inline void page_store_hints(uint8_t *page, const struct page_answer *answer)
{
    const size_t count = answer->hint_count;

#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        tuple_add_hints(page + answer->hints[i].offset, answer->hints[i].bits);
}

/* A whole scan by a kernel, with the contract of page_visible_lines(). next_page is only prefetched. */
int page_scan(const struct page_kernel *kernel, const struct scan *scan, uint8_t *page,
              const uint8_t *next_page, uint16_t *lines, struct fault *fault);
