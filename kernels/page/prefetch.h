/* Fetching the next page while this one is scanned. Out of cache, nothing else matters as much. */
#pragma once

#include "mvcc/page.h"

#define PREFETCH_BYTES 64u
#define DENSE_LINES 56u /* from so many on, the headers lie in about half of the cache lines */

/* The next page is taken to be laid out like this one. */
struct page_prefetch {
    const uint8_t *page;
    size_t done;
    size_t bytes_per_tuple;
};

ALWAYS_INLINE void prefetch_line_pointers(const uint8_t *page, const uint8_t *next_page)
{
    for (unsigned at = 0; next_page != NULL && at < load_u16(page + PAGE_LOWER_AT); at += PREFETCH_BYTES)
        __builtin_prefetch(next_page + at);
}

/* Of a page with few tuples only the headers are wanted, so those are fetched at once. */
ALWAYS_INLINE struct page_prefetch prefetch_begin(const uint8_t *page, const uint8_t *next_page)
{
    const unsigned count = page_line_count(page);

    if (next_page == NULL)
        return (struct page_prefetch){0};
    if (count >= DENSE_LINES)
        return (struct page_prefetch){next_page, 0, PAGE_BYTES / count + 1};
    prefetch_line_pointers(page, next_page);
    for (unsigned line = 1; line <= count; line++)
        __builtin_prefetch(next_page + line_offset(page_line(page, line)) % PAGE_BYTES + TUPLE_COMMAND_AT);
    return (struct page_prefetch){0};
}

/* Fetches a dense page in rising order, which hardware prefetchers follow, keeping pace with the scan. */
ALWAYS_INLINE void prefetch_advance(struct page_prefetch *prefetch, size_t tuples_done)
{
    const size_t due = min_u64(tuples_done * prefetch->bytes_per_tuple, PAGE_BYTES);

    for (; prefetch->done < due; prefetch->done += 2 * PREFETCH_BYTES)
#pragma GCC unroll 2
        for (size_t i = 0; i < 2; i++)
            __builtin_prefetch(prefetch->page + prefetch->done + i * PREFETCH_BYTES);
}
