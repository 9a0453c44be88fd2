#include "workloads/page_builder.h"

#define COLUMNS_MAX 1600u

void page_init(uint8_t *page)
{
    memset(page, 0, PAGE_BYTES);
    store_u16(page + PAGE_LOWER_AT, PAGE_HEADER_BYTES);
    store_u16(page + PAGE_UPPER_AT, PAGE_BYTES);
    store_u16(page + PAGE_SPECIAL_AT, PAGE_BYTES);
    store_u16(page + PAGE_VERSION_AT, PAGE_SIZE_AND_VERSION);
}

static void set_line(uint8_t *page, unsigned line, uint32_t pointer)
{
    store_u32(page + PAGE_HEADER_BYTES + (size_t)(line - 1) * 4, pointer);
}

static unsigned first_unused_line(const uint8_t *page)
{
    const unsigned count = page_line_count(page);

    if (load_u16(page + PAGE_FLAGS_AT) & PD_HAS_FREE_LINES)
        for (unsigned line = 1; line <= count; line++)
            if (line_state(page_line(page, line)) == LP_UNUSED)
                return line;
    return count + 1;
}

unsigned page_free_bytes(const uint8_t *page)
{
    const unsigned gap = load_u16(page + PAGE_UPPER_AT) - load_u16(page + PAGE_LOWER_AT);
    const bool out_of_lines =
        page_line_count(page) == PAGE_LINES_MAX && first_unused_line(page) > PAGE_LINES_MAX;

    return gap < 4 || out_of_lines ? 0 : gap - 4;
}

unsigned page_add_line(uint8_t *page, unsigned length)
{
    const unsigned room = (unsigned)round_up(length, TUPLE_ALIGN);

    if (room > page_free_bytes(page))
        return 0;
    const unsigned line = first_unused_line(page);
    const unsigned offset = load_u16(page + PAGE_UPPER_AT) - room;

    memset(page + offset, 0, room);
    page[offset + TUPLE_DATA_OFFSET_AT] = TUPLE_MIN_BYTES;
    set_line(page, line, line_pointer(offset, LP_NORMAL, length));
    store_u16(page + PAGE_UPPER_AT, (uint16_t)offset);
    if (line > page_line_count(page)) {
        store_u16(page + PAGE_LOWER_AT, (uint16_t)(PAGE_HEADER_BYTES + line * 4));
        bits_clear(page + PAGE_FLAGS_AT, PD_HAS_FREE_LINES);
    }
    return line;
}

uint8_t *page_append(uint8_t *page, unsigned length)
{
    const unsigned line = page_add_line(page, length);

    return line == 0 ? NULL : page_edit_tuple(page, line);
}

/* Follows a HOT chain to its first tuple that is not dead. Returns 0 if there is none. */
static unsigned first_survivor(const uint8_t *page, const bool *dead, unsigned line)
{
    while (dead[line - 1]) {
        const uint8_t *tuple = page + line_offset(page_line(page, line));

        if (!(load_u16(tuple + TUPLE_INFOMASK2_AT) & HEAP_HOT_UPDATED))
            return 0;
        line = load_u16(tuple + TUPLE_CTID_AT + 4);
    }
    return line;
}

static uint32_t pruned_pointer(const uint8_t *page, const bool *dead, unsigned line)
{
    const uint32_t pointer = page_line(page, line);
    const bool redirects = line_state(pointer) == LP_REDIRECT;

    if (!redirects && !dead[line - 1])
        return pointer;
    if (!redirects && (load_u16(page + line_offset(pointer) + TUPLE_INFOMASK2_AT) & HEAP_ONLY_TUPLE))
        return line_pointer(0, LP_UNUSED, 0);
    const unsigned survivor = first_survivor(page, dead, redirects ? line_offset(pointer) : line);

    return line_pointer(survivor, survivor != 0 ? LP_REDIRECT : LP_DEAD, 0);
}

void page_prune(uint8_t *page, const bool *dead, bool indexes_cleaned)
{
    const unsigned count = page_line_count(page);
    uint32_t pointers[PAGE_LINES_MAX];
    uint8_t headers[PAGE_LINES_MAX][TUPLE_MIN_BYTES];
    unsigned upper = PAGE_BYTES;

    for (unsigned line = 1; line <= count; line++)
        pointers[line - 1] = pruned_pointer(page, dead, line);
    for (unsigned line = 1; line <= count; line++) {
        if (page_tuple(page, line) != NULL) {
            memcpy(headers[line - 1], page_edit_tuple(page, line), TUPLE_MIN_BYTES);
            memset(page_edit_tuple(page, line), 0, TUPLE_MIN_BYTES);
        }
    }
    for (unsigned line = 1; line <= count; line++) {
        uint32_t pointer = pointers[line - 1];

        if (line_state(pointer) == LP_NORMAL) {
            upper -= (unsigned)round_up(line_length(pointer), TUPLE_ALIGN);
            memcpy(page + upper, headers[line - 1], TUPLE_MIN_BYTES);
            pointer = line_pointer(upper, LP_NORMAL, line_length(pointer));
        } else if (line_state(pointer) == LP_UNUSED || (line_state(pointer) == LP_DEAD && indexes_cleaned)) {
            pointer = line_pointer(0, LP_UNUSED, 0);
        }
        /* The flag says only that a search may find an unused line. */
        if (dead[line - 1] || line_state(pointer) == LP_UNUSED)
            bits_set(page + PAGE_FLAGS_AT, PD_HAS_FREE_LINES);
        set_line(page, line, pointer);
    }
    store_u16(page + PAGE_UPPER_AT, (uint16_t)upper);
}

void page_trim_lines(uint8_t *page)
{
    unsigned count = page_line_count(page);

    while (count > 1 && line_state(page_line(page, count)) == LP_UNUSED)
        count--;
    store_u16(page + PAGE_LOWER_AT, (uint16_t)(PAGE_HEADER_BYTES + count * 4));
}

void tuple_init(uint8_t *tuple, unsigned length)
{
    store_u16(tuple + TUPLE_INFOMASK2_AT, (uint16_t)min_u64((length - TUPLE_MIN_BYTES) / 4, COLUMNS_MAX));
    tuple_set_infomask(tuple, HEAP_XMAX_INVALID);
}

void tuple_set_xmax(uint8_t *tuple, uint32_t xmax, unsigned bits)
{
    store_u32(tuple + TUPLE_XMAX_AT, xmax);
    bits_clear(tuple + TUPLE_INFOMASK_AT, HEAP_XMAX_COMMITTED | HEAP_XMAX_INVALID | HEAP_XMAX_IS_MULTI |
                                              HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_KEYSHR_LOCK |
                                              HEAP_XMAX_EXCL_LOCK);
    bits_set(tuple + TUPLE_INFOMASK_AT, bits);
}

void tuple_set_ctid(uint8_t *tuple, uint32_t block, unsigned line)
{
    store_u16(tuple + TUPLE_CTID_AT, (uint16_t)(block >> 16));
    store_u16(tuple + TUPLE_CTID_AT + 2, (uint16_t)block);
    store_u16(tuple + TUPLE_CTID_AT + 4, (uint16_t)line);
}

void tuple_forget_hints(uint8_t *tuple)
{
    unsigned infomask = tuple_infomask(tuple) & ~(unsigned)HEAP_XMAX_COMMITTED;

    if (!infomask_is_frozen(infomask))
        infomask &= ~(unsigned)HEAP_XMIN_FROZEN;
    if (tuple_xmax(tuple) != 0)
        infomask &= ~(unsigned)HEAP_XMAX_INVALID;
    tuple_set_infomask(tuple, infomask);
}
