/*
 * A byte for each XID in the window, with one before it for all older XIDs and one after it for all newer.
 * Eight times the bitmap's size, but a lookup is one clamp and one load.
 */
#include "snapshot/parts_vec.h"
#include "snapshot/window_map.h"

#define WINDOW_MAX (1u << 26)

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    const int64_t offset = (int32_t)(xid - prepared->xmin);
    const int64_t window = prepared->window;
    const int64_t capped = offset < window ? offset : window;

    if (UNLIKELY(!xid_is_normal(xid)))
        return ANSWER_NO;
    return ((const uint8_t *)prepared->table)[1 + (capped | capped >> 63)];
}

ALWAYS_INLINE vec locate(const void *context, vec xids)
{
    const struct prepared_snapshot *prepared = context;
    const vec offsets = vec_max_signed(vec_minus(xids, prepared->xmin), vec_splat(NO_OFFSET));
    const vec indexes = vec_min(vec_add(offsets, vec_splat(1)), vec_splat(prepared->window + 1));

    return vec_keep(vec_normal_xids(ALL_LANES, xids), indexes);
}

static void lookup(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,
                   uint8_t *restrict running)
{
    if (count < vec_lanes())
        lookup_each(lookup_one, prepared, xids, count, running);
    else
        vec_stage_bytes(locate, prepared, prepared->table, xids, count, running);
}

static size_t bytes(const struct snapshot_request *request)
{
    const uint32_t window = snapshot_window(request->snapshot);

    return window > WINDOW_MAX ? SNAPSHOT_TOO_LARGE : (size_t)window + 2;
}

static inline void mark(void *map, uint32_t offset)
{
    ((uint8_t *)map)[offset + 1] = ANSWER_YES;
}

static inline void inherit(void *map, uint32_t offset, uint32_t parent_offset)
{
    ((uint8_t *)map)[offset + 1] = ((uint8_t *)map)[parent_offset + 1];
}

static void fill_listed(uint8_t *map, const struct snapshot *snapshot)
{
    memset(map, ANSWER_NO, (size_t)snapshot_window(snapshot) + 1);
    mark(map, snapshot_window(snapshot));
    each_listed(snapshot, mark, map);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    prepared->table = memory;
    prepare_complete(prepared, request, lookup, lookup_one);
    fill_listed(memory, request->snapshot);
    if (request->snapshot->overflowed && !resolve_subxids(request, inherit, memory)) {
        fill_listed(memory, request->snapshot);
        climb_before_lookups(prepared);
    }
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_bytemap) = {VEC_KERNEL_ID("bytemap"), bytes, prepare};
