/* The clog family's table. A rival is one file in this directory and one row here. */
#pragma once

#include "clog/kernel.h"

#define CLOG_RIVALS(X)                                                                                       \
    X(clog_reference)                                                                                        \
    X(clog_model)                                                                                            \
    X(clog_model_15)                                                                                         \
    EACH_ISA(X, clog_flat)                                                                                   \
    EACH_ISA(X, clog_flat_prefetch)                                                                          \
    EACH_ISA(X, clog_gather)                                                                                 \
    EACH_ISA(X, clog_gather_prefetch)                                                                        \
    EACH_ISA(X, clog_nearby)                                                                                 \
    X(clog_limit)

CLOG_RIVALS(DECLARE_CLOG_KERNEL)
