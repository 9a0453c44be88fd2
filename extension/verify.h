/* visscan.verify. */
#pragma once

#include "tuple.h"

#include "page/kernel.h"

/*
 * Raises an error unless the server agrees with each verdict and hint in the kernel's answer for the scan's
 * page. The page is share-locked, and the hints are not yet stored, since a wrong one would mislead the
 * server.
 */
void verify_answer(const HeapScanDescData *heap, const struct page_answer *answer);
