#include "mvcc/visibility_rule.h"

struct verdict tuple_judge(const struct reader *reader, const uint8_t *tuple, struct fault *fault)
{
    return judge_with(PLAIN_ORACLE, reader, tuple, fault);
}

static enum tuple_answer visit(const struct reader *reader, uint8_t *tuple, struct fault *fault)
{
    return visit_with(PLAIN_ORACLE, reader, tuple, fault);
}

int page_visible_lines(const struct reader *reader, uint8_t *page, uint16_t *lines, struct fault *fault)
{
    return scan_page_with(visit, reader, page, lines, fault);
}
