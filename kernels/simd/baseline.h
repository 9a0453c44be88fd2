/* The 128-bit vectors that every x86-64 and AArch64 CPU has, which is all that PostgreSQL's search uses. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"

#if defined(__x86_64__)
#include <emmintrin.h>

ALWAYS_INLINE __m128i four_equal(const uint32_t *values, uint32_t key)
{
    return _mm_cmpeq_epi32(_mm_loadu_si128((const void *)values), _mm_set1_epi32((int)key));
}

ALWAYS_INLINE bool any_lane(__m128i lanes)
{
    return _mm_movemask_epi8(lanes) != 0;
}
#else
#include <arm_neon.h>

ALWAYS_INLINE uint32x4_t four_equal(const uint32_t *values, uint32_t key)
{
    return vceqq_u32(vld1q_u32(values), vdupq_n_u32(key));
}

ALWAYS_INLINE bool any_lane(uint32x4_t lanes)
{
    return vmaxvq_u32(lanes) != 0;
}
#endif

ALWAYS_INLINE bool sixteen_contain(const uint32_t *values, uint32_t key)
{
    return any_lane((four_equal(values, key) | four_equal(values + 4, key)) |
                    (four_equal(values + 8, key) | four_equal(values + 12, key)));
}
