/*
 * The common case in vector form: tuples that are hinted and older than the snapshot, so that their hints are
 * the whole answer. It reads the meanings that hint/class.c works out, and stays off masks, whose latency
 * would otherwise set the pace.
 */
#pragma once

#include "hint/class.h"
#include "simd/vec.h"

/* Bit 0 of each lane says whether its infomask has a meaning. */
ALWAYS_INLINE vec has_meaning(uint32_t word, vec infomask)
{
    return vec_bring_down(vec_splat(word), vec_shift_right(infomask, HINT_WORD_SHIFT));
}

/* 1 in the lanes whose XID is not before `first`. */
ALWAYS_INLINE vec is_recent(vec xids, uint32_t first)
{
    return vec_shift_right(vec_sub(vec_splat(first - 1), xids), 31);
}

/* Of the lanes given, those that need the whole rule. */
ALWAYS_INLINE vmask vec_unsettled(vmask lanes, struct hint_words words, uint32_t oldest_running, vec xmin,
                                  vec xmax, vec infomask)
{
    const vec recent =
        vec_or(vec_and(has_meaning(words.xmin_matters, infomask), is_recent(xmin, oldest_running)),
               vec_and(has_meaning(words.xmax_matters, infomask), is_recent(xmax, oldest_running)));
    const vec locked = vec_bits(infomask, INFO_LOCK_ONLY | INFO_EXCLUSIVE_LOCK);
    const vec unhinted = vec_bits(has_meaning(words.unsettled, infomask), 1);

    return vec_has_any(lanes, vec_or(vec_or(recent, locked), unhinted), UINT16_MAX);
}

/* Of settled lanes, the visible ones. */
ALWAYS_INLINE vmask vec_settled_visible(vmask lanes, struct hint_words words, vec infomask)
{
    return vec_has_any(lanes, has_meaning(words.visible, infomask), 1);
}
