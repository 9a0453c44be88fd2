/* PostgreSQL's sequential scan: a call for each tuple, and in it a call for each question. */
#include "mvcc/visibility_rule.h"
#include "page/kernel.h"
#include "page/oracles.h"

static NEVER_INLINE enum tuple_answer visit(const struct reader *reader, uint8_t *tuple, struct fault *fault)
{
    return visit_with(MODEL_ORACLE, reader, tuple, fault);
}

static int scan_page(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                     struct fault *fault)
{
    (void)next_page;
    return scan_page_with(visit, &scan->reader, page, lines, fault);
}

const struct page_kernel page_model = {{"pg-model", ISA_SCALAR}, SCAN_NEEDS_MODEL, scan_page};
