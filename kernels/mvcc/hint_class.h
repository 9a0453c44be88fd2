/* What a tuple's hint bits say on their own. */
#pragma once

#include "base/compiler.h"
#include "mvcc/tuple.h"

enum hint_class {
    HINT_UNSETTLED, /* clog or a multixact must be read */
    HINT_ABORTED,   /* the insert failed */
    HINT_LIVE,      /* the insert committed, and there is no deleter */
    HINT_DELETED,   /* the insert and a delete both committed */
    HINT_NO_TUPLE,  /* an unused, redirect or dead line pointer */
};

/* The plain test. */
static inline enum hint_class hint_class_of(unsigned infomask)
{
    if (!(infomask & HEAP_XMIN_COMMITTED))
        return infomask & HEAP_XMIN_INVALID ? HINT_ABORTED : HINT_UNSETTLED;
    if (!infomask_has_deleter(infomask))
        return HINT_LIVE;
    return (infomask & (HEAP_XMAX_COMMITTED | HEAP_XMAX_IS_MULTI)) == HEAP_XMAX_COMMITTED ? HINT_DELETED
                                                                                          : HINT_UNSETTLED;
}

/* The same, worked out beforehand. The first three are all ones or all zeros, to be used as masks. */
struct hint_meaning {
    uint32_t xmin_matters; /* the snapshot must still be asked about it */
    uint32_t xmax_matters;
    uint32_t unsettled;
    uint8_t visible; /* if the XIDs that matter have ended */
    uint8_t class;
};

/* Every bit that the test reads lies in 4 to 12. */
#define HINT_BITS_SHIFT 4
#define HINT_MEANINGS 512u

/* Filled in before main(). */
extern struct hint_meaning hint_meanings[HINT_MEANINGS];

static inline const struct hint_meaning *hint_meaning_of(unsigned infomask)
{
    return &hint_meanings[(infomask >> HINT_BITS_SHIFT) % HINT_MEANINGS];
}
