/* The plain rule. */
#include "page/scalar.h"

static NEVER_INLINE unsigned answer_for(const struct scan *scan, const uint8_t *tuple)
{
    return answer_with(PLAIN_ORACLE, scan, tuple);
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    (void)next_page;
    judge_each_tuple(answer_for, scan, page, page_line_count(page), NULL, answer);
}

const struct page_kernel page_reference = {KERNEL_ID(ROLE_REFERENCE, "reference"), &scan_plain, judge};
