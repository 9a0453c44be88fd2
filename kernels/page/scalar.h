/* The tuple-at-a-time loop that scalar page kernels share. */
#pragma once

#include "mvcc/visibility_rule.h"
#include "page/kernel.h"

/* A tuple's answer is TUPLE_UNDECIDED, or the hint bits to add with TUPLE_VISIBLE if it is. */
#define TUPLE_VISIBLE 1u
#define TUPLE_UNDECIDED 2u

typedef unsigned tuple_answer_fn(const struct scan *scan, const uint8_t *tuple);

ALWAYS_INLINE unsigned answer_with(struct xact_oracle oracle, const struct scan *scan, const uint8_t *tuple)
{
    struct fault fault = {0};
    const struct verdict verdict = judge_with(oracle, &scan->reader, tuple, &fault);

    if (UNLIKELY(fault.kind != FAULT_NONE || verdict.presumed))
        return TUPLE_UNDECIDED;
    return verdict.new_hints | verdict.visible;
}

/* A page kernel for the first `count` lines, given the answer for one tuple. Unless it is NULL, the page
 * `ahead` is prefetched where this one has tuples. */
ALWAYS_INLINE void judge_each_tuple(tuple_answer_fn *answer_for, const struct scan *scan, const uint8_t *page,
                                    unsigned count, const uint8_t *ahead, struct page_answer *restrict answer)
{
    uint16_t *visible = answer->visible;

    answer->undecided_count = answer->hint_count = 0;
    if (page_skips_tests(page, scan->reader.snapshot)) {
        for (unsigned line = 1; line <= count; line++) {
            *visible = (uint16_t)line;
            visible += line_state(page_line(page, line)) == LP_NORMAL;
        }
        count = 0;
    }
    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);
        unsigned bits = TUPLE_UNDECIDED;

        if (LIKELY(line_is_in_page(pointer))) {
            if (ahead != NULL)
                __builtin_prefetch(ahead + line_offset(pointer) + TUPLE_COMMAND_AT);
            bits = answer_for(scan, page + line_offset(pointer));
        } else if (line_state(pointer) != LP_NORMAL) {
            continue;
        }
        *visible = (uint16_t)line;
        visible += bits & TUPLE_VISIBLE;
        if (bits <= TUPLE_VISIBLE)
            continue;
        if (UNLIKELY(bits == TUPLE_UNDECIDED))
            answer->undecided[answer->undecided_count++] = (uint16_t)line;
        else
            answer->hints[answer->hint_count++] =
                (struct page_hint){(uint16_t)line_offset(pointer), (uint16_t)(bits & ~TUPLE_VISIBLE)};
    }
    answer->visible_count = (size_t)(visible - answer->visible);
}
