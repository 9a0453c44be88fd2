/* The tuned scalar rule, which vector kernels use for their rare tuples. */
#pragma once

#include "page/scan.h"

/* Judges the listed lines, sets their hints, and sets visible[line - 1] to 0 or 1. False on a fault. */
bool settle_lines(const struct scan *scan, uint8_t *page, const uint16_t *lines, size_t count,
                  uint8_t *visible, struct fault *fault);
