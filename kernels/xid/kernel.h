/* Transaction managers as kernels: a design with a name and a role. */
#pragma once

#include "simd/kernel_id.h"
#include "xid/manager.h"

struct xact_kernel {
    struct kernel_id id;
    const struct xact_design *without_lse;
    const struct xact_design *with_lse; /* the same design built for Arm's LSE atomics, or NULL */
};

/* The build of the kernel's design that this CPU should run. */
static inline const struct xact_design *xact_kernel_design(const struct xact_kernel *kernel)
{
    return kernel->with_lse != NULL && isa_available(ISA_LSE) ? kernel->with_lse : kernel->without_lse;
}

/* The first is the baseline. */
extern const struct xact_kernel *const xact_kernels[];
extern const size_t xact_kernel_count;

/* NULL if there is no such kernel. */
const struct xact_design *xact_design_named(const char *name);
