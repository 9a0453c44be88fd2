#include <string.h>

#include "xid/designs.h"
#include "xid/kernel.h"

struct row {
    struct xact_kernel kernel;
    const struct xact_design *with_lse; /* takes its place on a CPU that has LSE */
};

#if defined(__aarch64__)
/* A plain name uses LSE wherever the CPU has it, as a server does. Its rival never does. */
#define ROWS(symbol, name, role)                                                                             \
    {{KERNEL_ID(role, name), &symbol##_base}, &symbol##_lse},                                                \
        {{{name "-llsc", ISA_SCALAR, role, name, 0}, &symbol##_base}, NULL},
#else
#define ROWS(symbol, name, role) {{KERNEL_ID(role, name), &symbol##_base}, NULL},
#endif

static const struct row rows[] = {EACH_XACT_DESIGN(ROWS)};

struct xact_kernel xact_kernel_at(size_t index)
{
    if (index >= COUNT_OF(rows))
        return (struct xact_kernel){0};
    struct xact_kernel kernel = rows[index].kernel;

    if (rows[index].with_lse != NULL && isa_available(ISA_LSE))
        kernel.design = rows[index].with_lse;
    return kernel;
}

const struct xact_design *xact_design_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].kernel.id.name, name) == 0)
            return xact_kernel_at(i).design;
    return NULL;
}
