/* Fetching the next page while this one is scanned. Out of cache, nothing else matters as much. */
#pragma once

#include "mvcc/page.h"

#define CACHE_LINE_BYTES 64u
/* With so many tuples of mixed widths, their headers lie in about half of a page's cache lines. */
#define DENSE_LINES 40u

/* The next page is taken to be laid out like this one. */
struct page_prefetch {
    const uint8_t *page;
    size_t at;
    size_t step;
    size_t bytes_per_line; /* how far to get for each line scanned; 0 to fetch nothing */
};

ALWAYS_INLINE void prefetch_line_pointers(unsigned count, const uint8_t *next_page)
{
    for (unsigned at = 0; next_page != NULL && at < PAGE_HEADER_BYTES + count * 4; at += CACHE_LINE_BYTES)
        __builtin_prefetch(next_page + at);
}

/* Where rows have one width, only the headers are fetched. Otherwise a dense page is fetched whole. */
ALWAYS_INLINE struct page_prefetch prefetch_begin(const uint8_t *page, unsigned count,
                                                  const uint8_t *next_page)
{
    if (next_page == NULL || count == 0)
        return (struct page_prefetch){0};
    const unsigned last = line_length(page_line(page, count)),
                   before = line_length(page_line(page, (count + 1) / 2));
    const unsigned width = (unsigned)round_up(max_u64(last, before), TUPLE_ALIGN);
    const unsigned upper = load_u16(page + PAGE_UPPER_AT);
    const bool one_width = width > CACHE_LINE_BYTES && (PAGE_BYTES - upper) % width == 0;

    if (one_width || count < DENSE_LINES)
        prefetch_line_pointers(count, next_page);
    if (one_width)
        return (struct page_prefetch){next_page, PAGE_BYTES % width + TUPLE_COMMAND_AT, width,
                                      PAGE_BYTES / count + 1};
    return (struct page_prefetch){next_page, 0, CACHE_LINE_BYTES,
                                  count < DENSE_LINES ? 0 : PAGE_BYTES / count + 1};
}

/* Fetches in rising order, which hardware prefetchers follow, and keeps pace with the scan. */
ALWAYS_INLINE void prefetch_advance(struct page_prefetch *prefetch, size_t lines_done)
{
    const size_t due = min_u64(lines_done * prefetch->bytes_per_line, PAGE_BYTES);

    for (; prefetch->at < due; prefetch->at += 4 * prefetch->step)
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            __builtin_prefetch(prefetch->page + prefetch->at + i * prefetch->step);
}
