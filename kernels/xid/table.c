#include <string.h>

#include "xid/kernel.h"
#include "xid/rivals.h"

#define ROW(...) &(const struct xact_kernel){__VA_ARGS__},

#if defined(__aarch64__)
/* The plain name uses LSE wherever the CPU has it, as a server does. NAME-llsc never does. */
#define ROWS(symbol, kernel_name, kernel_role)                                                               \
    ROW(KERNEL_ID(kernel_role, kernel_name), &symbol##_llsc, &symbol##_lse)                                  \
    ROW({.name = kernel_name "-llsc", .role = (kernel_role), .algorithm = (kernel_name)}, &symbol##_llsc,    \
        NULL)
#else
#define ROWS(symbol, kernel_name, kernel_role) ROW(KERNEL_ID(kernel_role, kernel_name), &(symbol), NULL)
#endif

const struct xact_kernel *const xact_kernels[] = {XACT_RIVALS(ROWS)};
const size_t xact_kernel_count = COUNT_OF(xact_kernels);

const struct xact_design *xact_design_named(const char *name)
{
    for (size_t i = 0; i < xact_kernel_count; i++)
        if (strcmp(xact_kernels[i]->id.name, name) == 0)
            return xact_kernel_design(xact_kernels[i]);
    return NULL;
}
