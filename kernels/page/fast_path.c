/*
 * The tuned scalar kernel. Most tuples are hinted and older than the snapshot, and then their hints are the
 * whole answer, found without a branch on which hints they are. The rest get the plain rule, inlined.
 */
#include "mvcc/hint_class.h"
#include "page/oracle.h"
#include "page/prefetch.h"
#include "page/scalar.h"

ALWAYS_INLINE unsigned answer_for(const struct scan *scan, const uint8_t *tuple)
{
    const uint32_t oldest_running = scan->xmin;
    const struct hint_meaning *meaning = hint_meaning_of(tuple_infomask(tuple));
    /* Each term's sign bit is set if an XID that matters is not older than the snapshot. */
    const uint32_t doubts = (~(tuple_xmin(tuple) - oldest_running) & meaning->xmin_matters) |
                            (~(tuple_xmax(tuple) - oldest_running) & meaning->xmax_matters) |
                            meaning->unsettled;

    if (LIKELY((int32_t)doubts >= 0))
        return meaning->visible & TUPLE_VISIBLE;
    return answer_with(TUNED_ORACLE, scan, tuple);
}

static void judge(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                  struct page_answer *answer)
{
    const unsigned count = page_line_count(page);
    const uint8_t *ahead = next_page != NULL ? next_page : page;

    prefetch_line_pointers(count, ahead);
    judge_each_tuple(answer_for, scan, page, count, ahead, answer);
}

const struct page_kernel page_fast_path = {KERNEL_ID(ROLE_RIVAL, "fast-path"), &scan_by_subtrans, judge};
