/* The kernel `libvisibility`: the library's public calls, as a program that links it would make them. */
#pragma once

#include "suites/family.h"

/* It follows a family's own kernels. The name is NULL for an index past 0. */
struct kernel_id library_kernel(size_t index);

extern const struct kernel_calls library_snapshot, library_clog, library_pages;

/* Lends a dataset's logs to the library. Release them with vis_logs_free(). NULL on failure. */
struct vis_logs *library_logs_open(const struct xact_logs *logs, struct error *err);
