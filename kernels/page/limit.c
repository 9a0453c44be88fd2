/* What the memory system allows: a load from each cache line that a scan must read, prefetched, and no rule.
 */
#include "page/kernel.h"
#include "page/prefetch.h"

static unsigned touch_line_pointers(const uint8_t *page)
{
    unsigned sum = 0;

    for (unsigned at = 0; at < load_u16(page + PAGE_LOWER_AT); at += PREFETCH_BYTES)
        sum += page[at];
    return sum;
}

static unsigned touch_tuples(const uint8_t *page, const uint8_t *next_page)
{
    const unsigned count = page_line_count(page);
    unsigned sum = 0;

    if (count >= DENSE_LINES) {
#pragma GCC unroll 8
        for (unsigned at = 0; at < PAGE_BYTES; at += PREFETCH_BYTES) {
            __builtin_prefetch((next_page != NULL ? next_page : page) + at);
            sum += page[at];
        }
        return sum;
    }
    struct page_prefetch prefetch = prefetch_begin(page, next_page);

    for (unsigned line = 1; line <= count; line++) {
        prefetch_advance(&prefetch, line);
        sum += page[line_offset(page_line(page, line)) % PAGE_BYTES];
    }
    return sum;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    const bool untested = page_skips_tests(page, scan->reader.snapshot);

    if (untested)
        prefetch_line_pointers(page, next_page);
    answer->visible[0] = (uint16_t)(untested ? touch_line_pointers(page) : touch_tuples(page, next_page));
    answer->visible_count = 1;
    answer->undecided_count = answer->hint_count = 0;
}

const struct page_kernel page_limit = {KERNEL_ID(ROLE_CEILING, "limit-touch"), &scan_plain, judge};
