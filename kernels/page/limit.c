/* What the memory system allows: a load from each cache line that a scan must read, prefetched, and no rule.
 */
#include "page/kernel.h"
#include "page/prefetch.h"

#define TUPLES_PER_TURN 8u

static unsigned touch_line_pointers(const uint8_t *page, unsigned count)
{
    unsigned sum = 0;

    for (unsigned at = 0; at < PAGE_HEADER_BYTES + count * 4; at += CACHE_LINE_BYTES)
        sum += page[at];
    return sum;
}

static unsigned touch_tuples(const uint8_t *page, unsigned count, const uint8_t *next_page)
{
    unsigned sum = 0, line = 1;

    /* Where tuples share cache lines, it takes fewer loads to touch every line than every tuple. */
    if (count > PAGE_BYTES / CACHE_LINE_BYTES) {
#pragma GCC unroll 8
        for (unsigned at = 0; at < PAGE_BYTES; at += CACHE_LINE_BYTES) {
            __builtin_prefetch((next_page != NULL ? next_page : page) + at);
            sum += page[at];
        }
        return sum;
    }
    if (count < 2 * TUPLES_PER_TURN) {
        prefetch_at_once(page, count, next_page);
    } else {
        struct page_prefetch prefetch = prefetch_begin(page, count, count / TUPLES_PER_TURN, next_page);

        for (; line + TUPLES_PER_TURN <= count + 1; line += TUPLES_PER_TURN) {
            prefetch_turn(&prefetch);
#pragma GCC unroll 8
            for (unsigned i = 0; i < TUPLES_PER_TURN; i++)
                sum += page[page_line(page, line + i) % PAGE_BYTES];
        }
    }
    for (; line <= count; line++)
        sum += page[page_line(page, line) % PAGE_BYTES];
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
