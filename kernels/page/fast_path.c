/*
 * The tuned scalar kernel. Most tuples are hinted and older than the snapshot, and then their hints are the
 * whole answer, found without a branch on which hints they are. The rest get the plain rule, inlined.
 */
#include "page/fast_path.h"

#include "hint/class.h"
#include "mvcc/visibility_rule.h"
#include "page/kernel.h"
#include "page/oracles.h"
#include "page/prefetch.h"

ALWAYS_INLINE enum tuple_answer visit(const struct reader *reader, uint8_t *tuple, struct fault *fault)
{
    const uint32_t oldest_running = ((const struct scan *)reader)->filter.xmin;
    const struct hint_meaning *meaning = hint_meaning_of(tuple_infomask(tuple));
    /* Each term's sign bit is set if an XID that matters is not older than the snapshot. */
    const uint32_t doubts = (~(tuple_xmin(tuple) - oldest_running) & meaning->xmin_matters) |
                            (~(tuple_xmax(tuple) - oldest_running) & meaning->xmax_matters) |
                            meaning->unsettled;

    if (LIKELY((int32_t)doubts >= 0))
        return (enum tuple_answer)meaning->visible;
    return visit_with(TUNED_ORACLE, reader, tuple, fault);
}

bool settle_lines(const struct scan *scan, uint8_t *page, const uint16_t *lines, size_t count,
                  uint8_t *visible, struct fault *fault)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t *tuple = page + line_offset(page_line(page, lines[i]));
        const enum tuple_answer answer = visit_with(TUNED_ORACLE, &scan->reader, tuple, fault);

        if (answer == TUPLE_FAULT) {
            fault->line = lines[i];
            return false;
        }
        visible[lines[i] - 1] = (uint8_t)answer;
    }
    return true;
}

static int scan_page(const struct scan *scan, uint8_t *restrict page, const uint8_t *next_page,
                     uint16_t *restrict lines, struct fault *fault)
{
    if (!page_skips_tests(page, scan->reader.snapshot)) {
        struct page_prefetch prefetch = prefetch_begin(page, next_page);

        prefetch_advance(&prefetch, PAGE_LINES_MAX);
    }
    return scan_page_with(visit, &scan->reader, page, lines, fault);
}

const struct page_kernel page_fast_path = {{"fast-path", ISA_SCALAR}, SCAN_NEEDS_LOOKUP, scan_page};
