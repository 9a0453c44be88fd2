#include "mvcc/visibility_rule.h"

struct verdict tuple_judge(const struct reader *reader, const uint8_t *tuple, struct fault *fault)
{
    return judge_with(PLAIN_ORACLE, reader, tuple, fault);
}

int page_visible_lines(const struct reader *reader, uint8_t *page, uint16_t *lines, struct fault *fault)
{
    const bool untested = page_skips_tests(page, reader->snapshot);
    int found = 0;

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        uint8_t *tuple = (uint8_t *)page_tuple(page, line);

        if (tuple == NULL)
            continue;
        const struct verdict verdict =
            untested ? (struct verdict){.visible = true} : tuple_judge(reader, tuple, fault);

        if (fault->kind != FAULT_NONE) {
            fault->line = (uint16_t)line;
            return -1;
        }
        if (verdict.new_hints != 0)
            tuple_add_hints(tuple, verdict.new_hints);
        if (verdict.visible)
            lines[found++] = (uint16_t)line;
    }
    return found;
}
