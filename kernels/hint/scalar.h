/* Makes a hint kernel from a test of one infomask. */
#pragma once

#include "hint/kernel.h"
#include "page/rivals.h"

#define DEFINE_SCALAR_HINT_KERNEL(symbol, id, test, settler)                                                 \
    static void test_packed(const uint16_t *infomasks, size_t count, uint8_t *restrict classes)              \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++)                                                                   \
            classes[i] = (uint8_t)test(infomasks[i]);                                                        \
    }                                                                                                        \
                                                                                                             \
    static size_t test_page(const uint8_t *page, uint8_t *restrict classes)                                  \
    {                                                                                                        \
        const unsigned count = page_line_count(page);                                                        \
                                                                                                             \
        for (unsigned line = 1; line <= count; line++) {                                                     \
            const uint32_t pointer = page_line(page, line);                                                  \
                                                                                                             \
            classes[line - 1] = LIKELY(line_state(pointer) == LP_NORMAL)                                     \
                                    ? (uint8_t)test(tuple_infomask(page + line_offset(pointer)))             \
                                    : HINT_NO_TUPLE;                                                         \
        }                                                                                                    \
        return count;                                                                                        \
    }                                                                                                        \
                                                                                                             \
    const struct hint_kernel symbol = {id, test_packed, test_page, &(settler)}
