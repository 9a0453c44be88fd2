#include "page/host.h"

#include "mvcc/visibility_rule.h"
#include "page/oracle.h"

/* Adds ascending lines to the answer's visible ones, from the back so that it needs no second array. */
static void merge_visible(struct page_answer *answer, const uint16_t *lines, size_t count)
{
    uint16_t *visible = answer->visible;
    size_t kept = answer->visible_count;

    answer->visible_count += count;
    for (; count > 0; count--) {
        for (; kept > 0 && visible[kept - 1] > lines[count - 1]; kept--)
            visible[kept + count - 1] = visible[kept - 1];
        visible[kept + count - 1] = lines[count - 1];
    }
}

bool page_settle(const struct scan *scan, const uint8_t *page, bool presume_crash, struct page_answer *answer,
                 struct fault *fault)
{
    uint16_t visible[PAGE_LINES_MAX];
    size_t visible_count = 0, left = 0;

    for (size_t i = 0; i < answer->undecided_count; i++) {
        const uint16_t line = answer->undecided[i];
        const unsigned offset = line_offset(page_line(page, line));
        struct fault cause = {0};
        struct verdict verdict = {0};

        if (UNLIKELY(!offset_is_in_page(offset)))
            fault_raise(&cause, FAULT_PAGE_DAMAGED, 0);
        else if (scan->has_tables)
            verdict = judge_with(TUNED_ORACLE, &scan->reader, page + offset, &cause);
        else
            verdict = tuple_judge(&scan->reader, page + offset, &cause);
        if (UNLIKELY(cause.kind != FAULT_NONE || (verdict.presumed && !presume_crash))) {
            if (cause.kind == FAULT_PAGE_DAMAGED || (fault->kind == FAULT_NONE && cause.kind != FAULT_NONE))
                *fault = (struct fault){cause.kind, cause.id, line};
            answer->undecided[left++] = line;
            continue;
        }
        answer->hints[answer->hint_count] = (struct page_hint){(uint16_t)offset, verdict.new_hints};
        answer->hint_count += verdict.new_hints != 0;
        visible[visible_count] = line;
        visible_count += verdict.visible;
    }
    answer->undecided_count = left;
    merge_visible(answer, visible, visible_count);
    return fault->kind == FAULT_NONE;
}
