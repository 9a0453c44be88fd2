#include "mvcc/vacuum_rule.h"

uint8_t tuple_vacuum_answer(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *tuple,
                            struct fault *fault)
{
    return classify_with(PLAIN_ORACLE, reader, cutoffs, tuple, fault);
}

int page_vacuum_answers(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                        uint8_t *answers, struct fault *fault)
{
    return classify_page_with(tuple_vacuum_answer, reader, cutoffs, page, answers, fault);
}
