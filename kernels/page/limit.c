/* The ceiling that the memory system sets: one load from each cache line that a scan must read, and no rule.
 */
#include "page/kernel.h"

#define LINE_BYTES 64u

static int scan_page(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                     struct fault *fault)
{
    const unsigned count = page_line_count(page);
    const unsigned upper = load_u16(page + PAGE_UPPER_AT);
    unsigned sum = 0;

    (void)next_page;
    (void)fault;
    for (unsigned at = 0; at < PAGE_HEADER_BYTES + count * 4; at += LINE_BYTES)
        sum += page[at];
    if (page_skips_tests(page, scan->reader.snapshot)) {
        /* The line pointers are all that such a page needs. */
    } else if (count * LINE_BYTES >= PAGE_BYTES - upper) {
#pragma GCC unroll 8
        for (unsigned at = PAGE_BYTES; at > upper; at -= LINE_BYTES)
            sum += page[at - 1];
    } else {
#pragma GCC unroll 4
        for (unsigned line = 1; line <= count; line++)
            sum += page[line_offset(page_line(page, line)) % PAGE_BYTES];
    }
    lines[0] = (uint16_t)sum;
    return 1;
}

const struct page_kernel page_limit = {{"limit-touch", ISA_SCALAR}, SCAN_NEEDS_NOTHING, scan_page};
