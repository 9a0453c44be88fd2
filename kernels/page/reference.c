/* The plain rule. */
#include "page/scalar.h"

ALWAYS_INLINE unsigned answer_for(const struct scan *scan, const uint8_t *tuple, struct fault *fault)
{
    return answer_with(PLAIN_ORACLE, scan, tuple, fault);
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    (void)next_page;
    judge_each_tuple(answer_for, scan, page, page_line_count(page), answer);
}

const struct page_kernel page_reference = {KERNEL_ID(ROLE_REFERENCE, "reference"), &scan_plain, judge};
