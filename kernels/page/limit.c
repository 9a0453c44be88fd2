/* What the memory system allows: a load from each cache line that a scan must read, prefetched, and no rule.
 */
#include "page/kernel.h"
#include "page/prefetch.h"

static unsigned touch_line_pointers(const uint8_t *page, unsigned count)
{
    unsigned sum = 0;

    for (unsigned at = 0; at < PAGE_HEADER_BYTES + count * 4; at += CACHE_LINE_BYTES)
        sum += page[at];
    return sum;
}

/* Where tuples share cache lines, it takes fewer loads to touch every line than every tuple. */
static unsigned touch_tuples(const uint8_t *page, unsigned count, const uint8_t *next_page)
{
    const unsigned lines = PAGE_BYTES / CACHE_LINE_BYTES;
    unsigned sum = 0;

    if (!vectors_repay(count)) {
        prefetch_line_pointers(count, next_page);
        for (unsigned line = 1; line <= count; line++) {
            __builtin_prefetch((next_page != NULL ? next_page : page) + page_line(page, line) % PAGE_BYTES);
            sum += page[page_line(page, line) % PAGE_BYTES];
        }
        return sum;
    }
    struct page_prefetch prefetch =
        prefetch_begin(page, count, ((unsigned)min_u64(count, lines) + 7) / 8, next_page);

    for (unsigned first = 0; first < min_u64(count, lines); first += 8) {
        prefetch_turn(&prefetch);
#pragma GCC unroll 8
        for (unsigned i = first; i < first + 8; i++)
            sum += page[count > lines ? i * CACHE_LINE_BYTES
                                      : (i < count) * page_line(page, i + 1) % PAGE_BYTES];
    }
    return sum;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    const unsigned count = page_line_count(page);
    const bool untested = page_skips_tests(page, scan->reader.snapshot);

    if (untested)
        prefetch_line_pointers(count, next_page);
    answer->visible[0] =
        (uint16_t)(untested ? touch_line_pointers(page, count) : touch_tuples(page, count, next_page));
    answer->visible_count = 1;
    answer->undecided_count = answer->hint_count = 0;
}

const struct page_kernel page_limit = {KERNEL_ID(ROLE_CEILING, "limit-touch"), &scan_plain, judge};
