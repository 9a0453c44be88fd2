#include "mvcc/page.h"

#define PAGE_KNOWN_FLAGS 7u

bool page_check_header(const uint8_t *page, struct error *err)
{
    const unsigned version = load_u16(page + PAGE_VERSION_AT);
    const unsigned flags = load_u16(page + PAGE_FLAGS_AT);
    const unsigned lower = load_u16(page + PAGE_LOWER_AT);
    const unsigned upper = load_u16(page + PAGE_UPPER_AT);
    const unsigned special = load_u16(page + PAGE_SPECIAL_AT);

    if (version != PAGE_SIZE_AND_VERSION)
        return error_set(err, ERROR_INPUT,
                         "the page gives block size %u and layout version %u, not 8192 and 4: it is torn, or "
                         "from an unsupported build",
                         version & 0xFF00, version & 0xFF);
    if (special != PAGE_BYTES)
        return error_set(err, ERROR_INPUT, "not a heap page: it has special space from byte %u", special);
    if (flags & ~PAGE_KNOWN_FLAGS)
        return error_set(err, ERROR_INPUT, "the page is torn or corrupt: unknown flags 0x%04X", flags);
    if (lower < PAGE_HEADER_BYTES || lower % 4 != 0 || lower > upper || upper > PAGE_BYTES)
        return error_set(err, ERROR_INPUT, "the page is torn or corrupt: free space from byte %u to %u",
                         lower, upper);
    if (page_claimed_lines(page) > PAGE_LINES_MAX)
        return error_set(err, ERROR_INPUT, "the page has %u line pointers; at most %u fit",
                         page_claimed_lines(page), PAGE_LINES_MAX);
    return true;
}

static bool check_tuple(const uint8_t *page, unsigned line, uint32_t pointer, struct error *err)
{
    const unsigned offset = line_offset(pointer);
    const unsigned length = line_length(pointer);

    if (offset < load_u16(page + PAGE_UPPER_AT) || offset + length > PAGE_BYTES)
        return error_set(err, ERROR_INPUT, "line pointer %u leaves the page's tuple space: %u bytes at %u",
                         line, length, offset);
    if (offset % TUPLE_ALIGN != 0 || length < TUPLE_MIN_BYTES)
        return error_set(err, ERROR_INPUT, "line pointer %u cannot hold a tuple: %u bytes at %u", line,
                         length, offset);

    const unsigned data_offset = page[offset + TUPLE_DATA_OFFSET_AT];

    /* This is what gives away a page whose second half was never written. */
    if (data_offset < TUPLE_MIN_BYTES || data_offset % TUPLE_ALIGN != 0 || data_offset > length)
        return error_set(err, ERROR_INPUT, "the page is torn or corrupt: line %u has a header of %u bytes",
                         line, data_offset);
    return true;
}

/*
 * Flips a bit where each tuple starts and where it ends. A running XOR of those bits then marks the space
 * that an odd number of tuples cover, which is less than their total size exactly if two overlap.
 */
bool page_tuples_overlap(const uint8_t *page)
{
    uint64_t edges[PAGE_BYTES / TUPLE_ALIGN / 64 + 1] = {0}, inside = 0;
    unsigned units = 0;

    for (unsigned line = 1, count = page_line_count(page); line <= count; line++) {
        const uint32_t pointer =
            page_line(page, line) & -(uint32_t)(line_state(page_line(page, line)) == LP_NORMAL);
        const unsigned start = line_offset(pointer) / TUPLE_ALIGN,
                       size = (line_length(pointer) + TUPLE_ALIGN - 1) / TUPLE_ALIGN;

        edges[start / 64] ^= (uint64_t)1 << start % 64;
        edges[(start + size) / 64] ^= (uint64_t)1 << (start + size) % 64;
        units += size;
    }
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        uint64_t covered = edges[i] ^ inside >> 63;

        for (unsigned shift = 1; shift < 64; shift *= 2)
            covered ^= covered << shift;
        units -= (unsigned)__builtin_popcountll(covered);
        inside = covered;
    }
    return units != 0;
}

static bool refuse_overlap(const uint8_t *page, struct error *err)
{
    for (unsigned line = 2; line <= page_line_count(page); line++) {
        const uint32_t pointer = page_line(page, line);

        for (unsigned earlier = 1; earlier < line && line_state(pointer) == LP_NORMAL; earlier++) {
            const uint32_t other = page_line(page, earlier);

            if (line_state(other) == LP_NORMAL &&
                line_offset(other) < line_offset(pointer) + line_length(pointer) &&
                line_offset(pointer) < line_offset(other) + line_length(other))
                return error_set(err, ERROR_INPUT, "the page is torn or corrupt: line %u overlaps another",
                                 line);
        }
    }
    return true;
}

bool page_check(const uint8_t *page, struct error *err)
{
    static const uint8_t never_written[PAGE_BYTES];
    const unsigned count = page_line_count(page);
    unsigned previous = PAGE_BYTES;
    bool descending = true;

    if (load_u16(page + PAGE_UPPER_AT) == 0)
        return memcmp(page, never_written, PAGE_BYTES) == 0 ||
               error_set(err, ERROR_INPUT, "the page is torn: its header is blank but the rest is not");
    if (!page_check_header(page, err))
        return false;
    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);

        if (line_state(pointer) == LP_NORMAL) {
            if (!check_tuple(page, line, pointer, err))
                return false;
            descending &= line_offset(pointer) + line_length(pointer) <= previous;
            previous = line_offset(pointer);
        } else if (line_state(pointer) == LP_REDIRECT && line_offset(pointer) - 1 >= count) {
            return error_set(err, ERROR_INPUT, "line pointer %u redirects to line %u, which does not exist",
                             line, line_offset(pointer));
        }
    }
    return descending || !page_tuples_overlap(page) || refuse_overlap(page, err);
}
