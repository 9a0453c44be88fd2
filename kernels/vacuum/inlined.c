/* The tuned scalar kernel: the plain rule inlined, over the snapshot's bitmap and the flat clog. */
#include "vacuum/inlined.h"

#include "vacuum/kernel.h"

static int classify_page(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                         uint8_t *answers, struct fault *fault)
{
    return classify_page_with(tuple_classify_tuned, &scan->reader, cutoffs, page, answers, fault);
}

const struct vacuum_kernel vacuum_inlined = {KERNEL_ID(ROLE_RIVAL, "inlined"), &scan_by_subtrans,
                                             classify_page};
