/* The tuned scalar classification of one tuple, which vector kernels use for their rare ones. */
#pragma once

#include "mvcc/vacuum_rule.h"
#include "page/oracle.h"

ALWAYS_INLINE uint8_t tuple_classify_tuned(const struct reader *scan, struct vacuum_cutoffs cutoffs,
                                           const uint8_t *tuple, struct fault *fault)
{
    return classify_with(TUNED_ORACLE, scan, cutoffs, tuple, fault);
}
