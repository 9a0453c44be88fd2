#include "page/rivals.h"

#include <string.h>

const struct page_kernel *const page_kernels[] = {PAGE_RIVALS(KERNEL_ROW)};
const size_t page_kernel_count = COUNT_OF(page_kernels);

const struct page_kernel *page_kernel_named(const char *name)
{
    for (size_t i = 0; i < page_kernel_count; i++)
        if (strcmp(page_kernels[i]->id.name, name) == 0)
            return page_kernels[i];
    return NULL;
}
