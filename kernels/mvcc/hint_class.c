#include "mvcc/hint_class.h"

struct hint_meaning hint_meanings[HINT_MEANINGS];

__attribute__((constructor)) static void fill_hint_meanings(void)
{
    for (unsigned i = 0; i < HINT_MEANINGS; i++) {
        const unsigned infomask = i << HINT_BITS_SHIFT;
        const enum hint_class class = hint_class_of(infomask);

        hint_meanings[i] = (struct hint_meaning){
            .xmin_matters = infomask & HEAP_XMIN_INVALID ? 0 : UINT32_MAX,
            .xmax_matters = class == HINT_DELETED ? UINT32_MAX : 0,
            .unsettled = class == HINT_UNSETTLED ? UINT32_MAX : 0,
            .visible = class == HINT_LIVE,
            .class = (uint8_t) class,
        };
    }
}
