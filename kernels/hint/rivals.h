/* The hint family's table. A rival is one file in this directory and one row here. */
#pragma once

#include "hint/kernel.h"

#define HINT_RIVALS(X)                                                                                       \
    X(hint_reference)                                                                                        \
    X(hint_model)                                                                                            \
    X(hint_lookup)                                                                                           \
    EACH_ISA(X, hint_masked)                                                                                 \
    X(hint_auto)

#define DECLARE_HINT_KERNEL(symbol) extern const struct hint_kernel symbol;
HINT_RIVALS(DECLARE_HINT_KERNEL)
