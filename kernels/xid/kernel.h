/* The table of transaction managers. */
#pragma once

#include "simd/kernel_id.h"
#include "xid/manager.h"

struct xact_kernel {
    struct kernel_id id;
    const struct xact_design *design;
};

/* The name is NULL past the last kernel. */
struct xact_kernel xact_kernel_at(size_t index);

/* NULL if there is no such kernel. */
const struct xact_design *xact_design_named(const char *name);
