#include "page/kernel.h"

#include <string.h>

static int scan_plainly(const struct scan *scan, uint8_t *page, const uint8_t *next_page, uint16_t *lines,
                        struct fault *fault)
{
    (void)next_page;
    return page_visible_lines(&scan->reader, page, lines, fault);
}

static const struct page_kernel reference = {{"reference", ISA_SCALAR}, SCAN_NEEDS_NOTHING, scan_plainly};
static const struct page_kernel automatic = {{"auto", ISA_SCALAR}, SCAN_NEEDS_NOTHING, scan_plainly};

const struct page_kernel *const page_kernels[] = {&reference, &automatic};
const size_t page_kernel_count = COUNT_OF(page_kernels);

const struct page_kernel *page_kernel_named(const char *name)
{
    for (size_t i = 0; i < page_kernel_count; i++)
        if (strcmp(page_kernels[i]->id.name, name) == 0)
            return page_kernels[i];
    return NULL;
}
