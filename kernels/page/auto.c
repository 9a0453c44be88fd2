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

#define SAMPLED_LINES 4u

/* Whether most of a sample of the page's xmins need pg_subtrans. Vectors would leave those undecided. */
static NEVER_INLINE bool mostly_climbs(const struct scan *scan, const uint8_t *page)
{
    const uint32_t bound = scan->bound != NULL ? commit_bound_take(scan->bound) : 0;
    const unsigned count = page_line_count(page);
    unsigned climbing = 0;

    if (count == 0 || bound >= scan->window)
        return false;
    for (unsigned i = 0; i < SAMPLED_LINES; i++) {
        const uint32_t offset = line_offset_if_normal(page_line(page, 1 + i * count / SAMPLED_LINES));

        climbing += offset_is_in_page(offset) &&
                    tuple_xmin(page + offset) - scan->xmin - bound < scan->window - bound;
    }
    return climbing > SAMPLED_LINES / 2;
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    if (UNLIKELY(scan->hides_subxids) && mostly_climbs(scan, page))
        page_fast_path.judge(scan, page, next_page, answer);
    else
        page_auto_choice(page_claimed_lines(page))->judge(scan, page, next_page, answer);
}

const struct page_kernel page_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), &scan_by_cheapest, judge};
