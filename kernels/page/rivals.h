/* The page family's table. A rival is one file in this directory and one row here. */
#pragma once

#include "page/kernel.h"

#define PAGE_RIVALS(X)                                                                                       \
    X(page_reference)                                                                                        \
    X(page_model)                                                                                            \
    X(page_fast_path)                                                                                        \
    EACH_ISA(X, page_masked)                                                                                 \
    EACH_ISA(X, page_clog_first)                                                                             \
    X(page_auto)                                                                                             \
    X(page_limit)

PAGE_RIVALS(DECLARE_PAGE_KERNEL) /* NOLINT(readability-redundant-declaration) */
