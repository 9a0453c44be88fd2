/* The widest vectors, for any page with enough tuples to repay setting them up. */
#include "page/rivals.h"

static int scan_page(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                     struct fault *fault)
{
    const bool scalar = !vectors_repay(page_line_count(page));

    return (scalar ? &page_fast_path : PREFERRED_BUILD(page_masked))
        ->scan(scan, page, next_page, lines, fault);
}

const struct page_kernel page_auto = {{"auto", ISA_SCALAR}, SCAN_NEEDS_LOOKUP, scan_page};
