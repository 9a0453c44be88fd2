/* Memory whose pages or cache lines matter to a measurement. */
#pragma once

#include "base/error.h"

enum page_kind {
    PAGES_ORDINARY, /* even where the host hands out huge pages unasked */
    PAGES_HUGE,     /* transparent ones, if they can be had */
};

struct region {
    void *data; /* zeroed, and aligned to its kind of page */
    bool huge;  /* at least nine tenths of it really lie on huge pages */
    void *mapping;
    size_t mapping_bytes;
};

/* The calling thread touches every page, so the memory is local to it. Lacking huge pages is no failure. */
bool region_map(struct region *region, size_t bytes, enum page_kind kind, struct error *err);

/* Also takes a zeroed region. */
void region_unmap(struct region *region);

/* Zeroed heap memory that shares no cache line with any other. Release it with free(). NULL on failure. */
void *calloc_aligned(size_t bytes);
