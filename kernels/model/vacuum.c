/* PostgreSQL's way: a call for each tuple. It searches a snapshot where the server locks its process array.
 */
#include "model/oracle.h"
#include "mvcc/vacuum_rule.h"
#include "vacuum/kernel.h"

static NEVER_INLINE uint8_t classify(const struct reader *reader, struct vacuum_cutoffs cutoffs,
                                     const uint8_t *tuple, struct fault *fault)
{
    return classify_with(MODEL_ORACLE, reader, cutoffs, tuple, fault);
}

static int classify_page(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                         uint8_t *answers, struct fault *fault)
{
    return classify_page_with(classify, &scan->reader, cutoffs, page, answers, fault);
}

const struct vacuum_kernel vacuum_model = {MODEL_ID("pg-model", 18), &scan_plain, classify_page};
