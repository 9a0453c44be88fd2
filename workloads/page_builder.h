/* Makes and edits heap pages, for simulated tables and for tests. */
#pragma once

#include "mvcc/page.h"

/* Makes an empty page. */
void page_init(uint8_t *page);

/* Appends a line with a zeroed tuple of that length. Returns the tuple, or NULL if the page is full. */
uint8_t *page_append(uint8_t *page, unsigned length);

/* Takes back the hints that readers set. Frozen tuples and the mark of an absent xmax stay. */
void tuple_forget_hints(uint8_t *tuple);
