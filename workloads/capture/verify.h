/* Compares a scan of a capture with the rows that the server saw, which are in expected.ctid. */
#pragma once

#include "workloads/capture/reader.h"

/* Finds a page's visible lines, with the contract of page_visible_lines(). */
typedef int visible_lines_fn(void *context, uint8_t *page, uint16_t *lines, struct fault *fault);

bool capture_has_expected(const struct capture *capture);

/*
 * Scans every page in order, in constant memory, and compares the rows with expected.ctid if there is one.
 * A difference is ERROR_FAILED, with its likely cause.
 */
bool capture_verify_with(const struct capture *capture, visible_lines_fn *scan, void *context,
                         struct error *err);
