/* Makes and edits heap pages, for simulated tables and for tests. */
#pragma once

#include "mvcc/page.h"

#ifndef PD_HAS_FREE_LINES
#define PD_HAS_FREE_LINES 0x0001
#define PD_PAGE_FULL 0x0002
#endif

static inline void bits_set(uint8_t *field, unsigned bits)
{
    store_u16(field, (uint16_t)(load_u16(field) | bits));
}

static inline void bits_clear(uint8_t *field, unsigned bits)
{
    store_u16(field, (uint16_t)(load_u16(field) & ~bits));
}

#define XMAX_KEY_SHARE_BITS (HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_KEYSHR_LOCK)

/* Makes an empty page. */
void page_init(uint8_t *page);

/* The length of the longest tuple that could be added, before it is aligned. */
unsigned page_free_bytes(const uint8_t *page);

/* Adds a zeroed tuple on the first unused line, or a new one. Returns the line, or 0 if the page is full. */
unsigned page_add_line(uint8_t *page, unsigned length);

/* The same, but returns the tuple, or NULL. */
uint8_t *page_append(uint8_t *page, unsigned length);

/* The tuple of a normal line. */
static inline uint8_t *page_edit_tuple(uint8_t *page, unsigned line)
{
    return page + line_offset(page_line(page, line));
}

/*
 * Removes the tuples for which dead[line - 1] is set, and packs the rest, which must be zero past their
 * headers. An index may point at the first line of a HOT chain, so that line becomes a redirect or, if the
 * whole chain is dead, a dead line. With indexes_cleaned, dead lines become unused.
 */
void page_prune(uint8_t *page, const bool *dead, bool indexes_cleaned);

/* Drops the unused lines at the end, but never the first line. */
void page_trim_lines(uint8_t *page);

/* Makes a zeroed tuple into a row of integers that nobody has deleted or locked. */
void tuple_init(uint8_t *tuple, unsigned length);

/* Sets xmax, and replaces the infomask bits that describe it. */
void tuple_set_xmax(uint8_t *tuple, uint32_t xmax, unsigned bits);

void tuple_set_ctid(uint8_t *tuple, uint32_t block, unsigned line);

/* Takes back the hints that readers set. Frozen tuples and the mark of an absent xmax stay. */
void tuple_forget_hints(uint8_t *tuple);
