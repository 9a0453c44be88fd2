/* What every family's table says of a kernel. Results carry it too, so that nothing is guessed from a name.
 */
#pragma once

#include <stddef.h>

#include "base/kernel_role.h"
#include "simd/isa.h"

struct kernel_id {
    const char *name;
    enum isa isa;
    enum kernel_role role;
    const char *algorithm; /* what its builds have in common, or NULL for a kernel with one build */
    unsigned release;      /* for ROLE_MODEL, the server's major version */
};

#define KERNEL_ID(kernel_role, kernel_name)                                                                  \
    {                                                                                                        \
        .name = (kernel_name), .role = (kernel_role)                                                         \
    }

/* An algorithm's default build has the algorithm's own name. Other builds add a suffix, such as -avx2. */
static inline const char *kernel_algorithm(struct kernel_id id)
{
    return id.algorithm != NULL ? id.algorithm : id.name;
}

#define KERNEL_ROW(symbol) &(symbol),
