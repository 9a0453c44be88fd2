/* Hint kernels: rival ways to sort tuples by their hint bits. Each answer is an enum hint_class. */
#pragma once

#include "mvcc/hint_class.h"
#include "page/kernel.h"

struct hint_kernel {
    struct kernel_id id;
    /* On infomasks packed in an array of any length. */
    void (*test_packed)(const uint16_t *infomasks, size_t count, uint8_t *classes);
    /* On the headers of a checked page. classes has PAGE_LINES_ROOM entries; returns the line count. */
    size_t (*test_page)(const uint8_t *page, uint8_t *classes);
    /* The page kernel of the same kind, which sets the hints that a first scan finds missing. */
    const struct page_kernel *settler;
};

/* The first is the reference. */
extern const struct hint_kernel *const hint_kernels[];
extern const size_t hint_kernel_count;
