/* The widest vectors, for any page with enough tuples to repay setting them up. */
#include "vacuum/rivals.h"

static int classify_page(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                         uint8_t *answers, struct fault *fault)
{
    const bool scalar = !vectors_repay(page_line_count(page));

    return (scalar ? &vacuum_inlined : PREFERRED_BUILD(vacuum_masked))
        ->classify(scan, cutoffs, page, answers, fault);
}

const struct vacuum_kernel vacuum_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), &scan_by_subtrans, classify_page};
