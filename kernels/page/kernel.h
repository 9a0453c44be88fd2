/*
 * Page kernels decide which tuples of a heap page are visible. They only read the page: their host stores the
 * hints that they propose, and settles the lines that they leave undecided. page/host.h is one such host.
 */
#pragma once

#include "page/scan.h"
#include "simd/kernel_id.h"

/* Bits to add to a tuple's infomask. Vector kernels store one as a single word. */
struct page_hint {
    _Alignas(uint32_t) uint16_t offset; /* of the tuple, in bytes from the start of the page */
    uint16_t bits;
};

/* Both lists of lines ascend, and no line is in both. An undecided line has no hint. */
struct page_answer {
    uint16_t *visible; /* the caller points this at PAGE_LINES_ROOM entries */
    size_t visible_count;
    size_t undecided_count;
    size_t hint_count;
    uint16_t undecided[PAGE_LINES_ROOM];
    struct page_hint hints[PAGE_LINES_ROOM];
};

/*
 * Fills in *answer. Cannot fail: a tuple is left undecided if the logs cannot answer for it, or if they may
 * be stale and have no status for it. A kernel may also leave any other tuple that it finds unusual.
 *
 * The page is 8-byte aligned. If it would not pass page_check() the answer may mean nothing, but nothing
 * outside the page is read or hinted, and only its first PAGE_LINES_MAX lines are judged. next_page, which
 * may be NULL, is only prefetched.
 */
typedef void page_judge_fn(const struct scan *scan, const uint8_t *page, const uint8_t *next_page,
                           struct page_answer *answer);

struct page_kernel {
    struct kernel_id id;
    const struct scan_setup *setup;
    page_judge_fn *judge;
};

#define DECLARE_PAGE_KERNEL(symbol) extern const struct page_kernel symbol;
DECLARE_PAGE_KERNEL(page_reference)
DECLARE_PAGE_KERNEL(page_fast_path)
DECLARE_PAGE_KERNEL(page_auto)

/* The vector kernel in the widest build that this CPU runs, with one lane if it has no vectors. */
const struct page_kernel *page_widest_vectors(void);

/* The kernel that `auto` hands a page of so many lines to. */
const struct page_kernel *page_auto_choice(unsigned lines);

/* The first is the reference. */
extern const struct page_kernel *const page_kernels[];
extern const size_t page_kernel_count;

/* NULL if there is no such kernel. */
const struct page_kernel *page_kernel_named(const char *name);

/* Whether the `auto` kernels should use vectors on so many tuples. Setting them up costs a few scalar tests.
 */
static inline bool vectors_repay(size_t tuples)
{
    return tuples > 6 && isa_preferred() != ISA_SCALAR;
}
