/* The widest vectors, for any page with enough tuples to repay setting them up. */
#include "page/kernel.h"

EACH_ISA(DECLARE_PAGE_KERNEL, page_masked)

const struct page_kernel *page_widest_vectors(void)
{
    return PREFERRED_BUILD(page_masked);
}

const struct page_kernel *page_auto_choice(unsigned lines)
{
    return vectors_repay(lines) ? page_widest_vectors() : &page_fast_path;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    page_auto_choice(page_claimed_lines(page))->judge(scan, page, next_page, answer);
}

const struct page_kernel page_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), &scan_by_cheapest, judge};
