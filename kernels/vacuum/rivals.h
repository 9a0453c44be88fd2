/* The vacuum family's table. A rival is one file in this directory and one row here. */
#pragma once

#include "vacuum/kernel.h"

#define VACUUM_RIVALS(X)                                                                                     \
    X(vacuum_reference)                                                                                      \
    X(vacuum_model)                                                                                          \
    X(vacuum_inlined)                                                                                        \
    EACH_ISA(X, vacuum_masked)                                                                               \
    X(vacuum_auto)

#define DECLARE_VACUUM_KERNEL(symbol) extern const struct vacuum_kernel symbol;
VACUUM_RIVALS(DECLARE_VACUUM_KERNEL)
