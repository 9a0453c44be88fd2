/* What every family's table says of a kernel. Results carry it too, so that nothing is guessed from a name.
 */
#pragma once

#include <stddef.h>

#include "simd/isa.h"

enum kernel_role {
    ROLE_RIVAL,     /* one design among others */
    ROLE_REFERENCE, /* the plain rule, which defines the answers */
    ROLE_MODEL,     /* stands in for a server */
    ROLE_SERVER,    /* a real server's own code */
    ROLE_CHOICE,    /* what the library picks on this CPU */
    ROLE_INTERFACE, /* that choice through the library's public calls, with their checks */
    ROLE_CEILING,   /* what the hardware allows; its answers mean nothing */
    ROLE_COUNT,
};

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
