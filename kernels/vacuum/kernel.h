/* Vacuum kernels: rival ways to classify a page's tuples against a horizon. */
#pragma once

#include "mvcc/vacuum.h"
#include "page/kernel.h"

/* Has the contract of page_vacuum_answers(). answers has PAGE_LINES_ROOM entries. */
typedef int vacuum_classify_fn(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                               uint8_t *answers, struct fault *fault);

struct vacuum_kernel {
    struct kernel_id id;
    const struct scan_setup *setup;
    vacuum_classify_fn *classify;
};

/* The first is the reference. */
extern const struct vacuum_kernel *const vacuum_kernels[];
extern const size_t vacuum_kernel_count;
