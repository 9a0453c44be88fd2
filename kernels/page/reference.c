/* The plain rule. */
#include "page/kernel.h"

static int scan_page(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                     struct fault *fault)
{
    (void)next_page;
    return page_visible_lines(&scan->reader, page, lines, fault);
}

const struct page_kernel page_reference = {{"reference", ISA_SCALAR}, SCAN_NEEDS_NOTHING, scan_page};
