/* Finds the page for the kernel to prefetch. */
#pragma once

#include "tuple.h"

/* Where the block after the scan's probably is, or NULL. Nothing holds it there, so it must not be read. */
const uint8_t *guess_next_page(const HeapScanDescData *heap);
