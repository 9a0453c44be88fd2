/* The snapshot family's table. A rival is one file in this directory and one row here. */
#pragma once

#include "snapshot/kernel.h"

#define SNAPSHOT_RIVALS(X)                                                                                   \
    X(snapshot_reference)                                                                                    \
    X(snapshot_model)                                                                                        \
    X(snapshot_model_15)                                                                                     \
    EACH_ISA(X, snapshot_linear)                                                                             \
    X(snapshot_binary)                                                                                       \
    EACH_ISA(X, snapshot_branchless)                                                                         \
    EACH_ISA(X, snapshot_blocked)                                                                            \
    X(snapshot_hash)                                                                                         \
    EACH_ISA(X, snapshot_cuckoo)                                                                             \
    EACH_ISA(X, snapshot_bitmap)                                                                             \
    EACH_ISA(X, snapshot_registers)                                                                          \
    EACH_ISA(X, snapshot_bytemap)                                                                            \
    EACH_ISA(X, snapshot_clog_first)                                                                         \
    X(snapshot_csn)

SNAPSHOT_RIVALS(DECLARE_SNAPSHOT_KERNEL)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_limit)
