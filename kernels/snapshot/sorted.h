/* The sorted array behind the binary searches. */
#pragma once

#include "snapshot/parts.h"

/* Half of this is scratch space for the sort. */
size_t sorted_bytes(const struct snapshot_request *request);

/* Sets table to the listed offsets in ascending order, followed by NO_OFFSET, and size to their count. */
void prepare_sorted(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory);
