#include "workloads/page_builder.h"

void page_init(uint8_t *page)
{
    memset(page, 0, PAGE_BYTES);
    store_u16(page + PAGE_LOWER_AT, PAGE_HEADER_BYTES);
    store_u16(page + PAGE_UPPER_AT, PAGE_BYTES);
    store_u16(page + PAGE_SPECIAL_AT, PAGE_BYTES);
    store_u16(page + PAGE_VERSION_AT, PAGE_SIZE_AND_VERSION);
}

uint8_t *page_append(uint8_t *page, unsigned length)
{
    const unsigned lower = load_u16(page + PAGE_LOWER_AT);
    const unsigned upper = load_u16(page + PAGE_UPPER_AT);
    const unsigned room = (unsigned)round_up(length, TUPLE_ALIGN);

    if (lower + 4 + room > upper || page_line_count(page) == PAGE_LINES_MAX)
        return NULL;
    uint8_t *tuple = memset(page + upper - room, 0, room);

    tuple[TUPLE_DATA_OFFSET_AT] = TUPLE_MIN_BYTES;
    store_u32(page + lower, line_pointer(upper - room, LP_NORMAL, length));
    store_u16(page + PAGE_LOWER_AT, (uint16_t)(lower + 4));
    store_u16(page + PAGE_UPPER_AT, (uint16_t)(upper - room));
    return tuple;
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
