/* The 8 KiB heap page and its line pointers. */
#pragma once

#include "base/error.h"
#include "mvcc/tuple.h"

#define PAGE_BYTES 8192u
#define PAGE_HEADER_BYTES 24u
#define PAGE_SIZE_AND_VERSION 0x2004u
#define PAGE_LINES_MAX 291u
/* Arrays of per-line answers have this many entries, so that the widest vector can be stored whole. */
#define PAGE_LINES_ROOM 384u

enum page_field_offset {
    PAGE_LSN_AT = 0,
    PAGE_CHECKSUM_AT = 8,
    PAGE_FLAGS_AT = 10,
    PAGE_LOWER_AT = 12,
    PAGE_UPPER_AT = 14,
    PAGE_SPECIAL_AT = 16,
    PAGE_VERSION_AT = 18,
    PAGE_PRUNE_XID_AT = 20,
};

/* Code that runs inside a server gets these from the server's own headers, with the same values. */
#ifndef PD_ALL_VISIBLE
#define PD_ALL_VISIBLE 0x0004
#endif
#ifndef LP_NORMAL
#define LP_UNUSED 0
#define LP_NORMAL 1
#define LP_REDIRECT 2
#define LP_DEAD 3
#endif

#define LINE_OFFSET_MASK 0x7FFFu
#define LINE_STATE_SHIFT 15
#define LINE_LENGTH_SHIFT 17

static inline uint32_t line_pointer(unsigned offset, unsigned state, unsigned length)
{
    return offset | (uint32_t)state << LINE_STATE_SHIFT | length << LINE_LENGTH_SHIFT;
}

static inline unsigned line_offset(uint32_t pointer)
{
    return pointer & LINE_OFFSET_MASK;
}

/* One of the LP_ values. */
static inline unsigned line_state(uint32_t pointer)
{
    return pointer >> LINE_STATE_SHIFT & 3;
}

static inline unsigned line_length(uint32_t pointer)
{
    return pointer >> LINE_LENGTH_SHIFT;
}

/* A normal line's offset. Any other line gives more than LINE_OFFSET_MASK. */
static inline uint32_t line_offset_if_normal(uint32_t pointer)
{
    return pointer % (1u << LINE_LENGTH_SHIFT) ^ LP_NORMAL << LINE_STATE_SHIFT;
}

/* Whether a tuple's header at this offset lies wholly in the page, and after the page's own header. */
static inline bool offset_is_in_page(uint32_t offset)
{
    return offset - PAGE_HEADER_BYTES <= PAGE_BYTES - TUPLE_MIN_BYTES - PAGE_HEADER_BYTES;
}

/* What the header says, which on a damaged page may be more than can fit. */
static inline unsigned page_claimed_lines(const uint8_t *page)
{
    const unsigned lower = load_u16(page + PAGE_LOWER_AT);

    return lower <= PAGE_HEADER_BYTES ? 0 : (lower - PAGE_HEADER_BYTES) / 4;
}

/* Never above PAGE_LINES_MAX, so that a damaged header cannot overrun an array of per-line answers. */
static inline unsigned page_line_count(const uint8_t *page)
{
    const unsigned claimed = page_claimed_lines(page);

    return claimed < PAGE_LINES_MAX ? claimed : PAGE_LINES_MAX;
}

/* A line is a line pointer's place on its page, which PostgreSQL calls an offset number. The first is 1. */
static inline uint32_t page_line(const uint8_t *page, unsigned line)
{
    return load_u32(page + PAGE_HEADER_BYTES + (size_t)(line - 1) * 4);
}

/* NULL unless the line pointer is normal. */
static inline const uint8_t *page_tuple(const uint8_t *page, unsigned line)
{
    const uint32_t pointer = page_line(page, line);

    return line_state(pointer) == LP_NORMAL ? page + line_offset(pointer) : NULL;
}

static inline bool page_is_all_visible(const uint8_t *page)
{
    return load_u16(page + PAGE_FLAGS_AT) & PD_ALL_VISIBLE;
}

/* A damaged page can get a wrong answer from any rule or kernel, so a page from outside must pass this first.
 */
bool page_check(const uint8_t *page, struct error *err);

/* Two parts of that check. The second is for a page whose tuples lie within it. */
bool page_check_header(const uint8_t *page, struct error *err);
bool page_tuples_overlap(const uint8_t *page);
