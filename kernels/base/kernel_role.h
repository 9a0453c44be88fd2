/* What part a kernel plays in a comparison. Kernel tables and saved results share it. */
#pragma once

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
