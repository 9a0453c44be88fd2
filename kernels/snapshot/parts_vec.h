/* What the vector snapshot kernels share. */
#pragma once

#include "simd/vec.h"
#include "snapshot/parts.h"

ALWAYS_INLINE vmask vec_normal_xids(vmask lanes, vec xids)
{
    return vec_at_least(lanes, xids, XID_FIRST_NORMAL);
}

/* The lanes that hold xmax or a later XID. */
ALWAYS_INLINE vmask vec_after_window(vec xids, vec offsets, uint32_t window)
{
    return vec_normal_xids(vec_less_signed(ALL_LANES, vec_splat(window - 1), offsets), xids);
}

/* Answers, given 1 in each lane whose offset is listed. Lanes outside the window may hold anything. */
ALWAYS_INLINE vec vec_answers(const struct prepared_snapshot *prepared, vec xids, vec listed)
{
    const vec offsets = vec_minus(xids, prepared->xmin);

    return vec_select(vec_below(ALL_LANES, offsets, prepared->window), listed,
                      vec_where(vec_after_window(xids, offsets, prepared->window), 1));
}

/* A batch, given answers for a vector of XIDs. */
#define DEFINE_VECTOR_LOOKUP(name, answer, lookup_one)                                                       \
    static void name(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,           \
                     uint8_t *restrict running)                                                              \
    {                                                                                                        \
        const struct prepared_snapshot copy = *prepared; /* which no store can seem to change */             \
                                                                                                             \
        if (count < vec_lanes())                                                                             \
            lookup_each(lookup_one, &copy, xids, count, running);                                            \
        else                                                                                                 \
            vec_map_xids(answer, &copy, xids, count, running);                                               \
    }
