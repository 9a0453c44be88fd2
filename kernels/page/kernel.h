/* Page kernels: a raw heap page in, its visible line numbers out, its hints set. */
#pragma once

#include "page/scan.h"
#include "simd/isa.h"

/*
 * Has the contract of page_visible_lines(). next_page, which may be NULL, is only prefetched.
 * Threads may scan one page at once: their hint stores race harmlessly.
 */
typedef int page_scan_fn(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                         struct fault *fault);

struct page_kernel {
    struct kernel_id id;
    enum scan_needs needs;
    page_scan_fn *scan;
};

/* The first is the reference. */
extern const struct page_kernel *const page_kernels[];
extern const size_t page_kernel_count;

/* NULL if there is no such kernel. */
const struct page_kernel *page_kernel_named(const char *name);

/* Whether `auto` should use vectors on so many tuples: setting them up costs as much as a few scalar tests.
 */
static inline bool vectors_repay(size_t tuples)
{
    return tuples > 10 && isa_preferred() != ISA_SCALAR;
}
