/* The plain rule. */
#include "vacuum/kernel.h"

static int classify_page(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                         uint8_t *answers, struct fault *fault)
{
    return page_vacuum_answers(&scan->reader, cutoffs, page, answers, fault);
}

const struct vacuum_kernel vacuum_reference = {KERNEL_ID(ROLE_REFERENCE, "reference"), &scan_plain,
                                               classify_page};
