/* Fetching the next page while this one is scanned. Out of cache, nothing else matters as much. */
#pragma once

#include "mvcc/page.h"

#define CACHE_LINE_BYTES 64u
/* With so many tuples of mixed widths, their headers lie in about half of a page's cache lines. */
#define DENSE_LINES 40u

/* The next page is taken to be laid out like this one. All zero to fetch nothing. */
struct page_prefetch {
    uintptr_t at;
    uintptr_t due;
    uint32_t step;
    uint32_t bytes_per_turn;
};

ALWAYS_INLINE void prefetch_line_pointers(unsigned count, const uint8_t *next_page)
{
    if (next_page == NULL)
        return;
    __builtin_prefetch(next_page);
    for (unsigned at = CACHE_LINE_BYTES; at < PAGE_HEADER_BYTES + count * 4; at += CACHE_LINE_BYTES)
        __builtin_prefetch(next_page + at);
}

/*
 * Plans to fetch the next page in so many turns, at least one. Where rows have one width, only their headers
 * are fetched. Otherwise a dense page is fetched whole, and a sparse one's headers are left for the scan to
 * miss together.
 */
ALWAYS_INLINE struct page_prefetch prefetch_begin(const uint8_t *page, unsigned count, unsigned turns,
                                                  const uint8_t *next_page)
{
    if (next_page == NULL || count == 0)
        return (struct page_prefetch){0};
    const unsigned width = (unsigned)round_up(
        max_u64(line_length(page_line(page, count)), line_length(page_line(page, count / 2 + 1))),
        TUPLE_ALIGN);
    const uintptr_t start = (uintptr_t)next_page;

    if (width > CACHE_LINE_BYTES && (PAGE_BYTES - load_u16(page + PAGE_UPPER_AT)) % width == 0) {
        prefetch_line_pointers(count, next_page);
        return (struct page_prefetch){start + PAGE_BYTES % width + TUPLE_COMMAND_AT, start, width,
                                      PAGE_BYTES / turns};
    }
    if (count >= DENSE_LINES)
        return (struct page_prefetch){start, start, CACHE_LINE_BYTES, PAGE_BYTES / turns};
    prefetch_line_pointers(count, next_page);
    return (struct page_prefetch){0};
}

/* Fetches in rising order, which hardware prefetchers follow. */
ALWAYS_INLINE void prefetch_turn(struct page_prefetch *prefetch)
{
    const size_t step = prefetch->step;

    for (prefetch->due += prefetch->bytes_per_turn; prefetch->at < prefetch->due;) {
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            const uint8_t *at = (const uint8_t *)prefetch->at; /* NOLINT(performance-no-int-to-ptr) */

            __builtin_prefetch(at);
            __builtin_prefetch(at + step);
            prefetch->at += 2 * step;
        }
    }
}

/* For a scan that does not take turns. The headers of a few tuples are expected just where this page has
 * them. */
ALWAYS_INLINE void prefetch_at_once(const uint8_t *page, unsigned count, const uint8_t *next_page)
{
    if (count >= DENSE_LINES) {
        struct page_prefetch prefetch = prefetch_begin(page, count, 1, next_page);

        prefetch_turn(&prefetch);
    } else if (next_page != NULL) {
        prefetch_line_pointers(count, next_page);
        for (unsigned line = 1; line <= count; line++)
            __builtin_prefetch(next_page + page_line(page, line) % PAGE_BYTES + TUPLE_COMMAND_AT);
    }
}
