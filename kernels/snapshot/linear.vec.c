/* Searches the snapshot's own unsorted arrays, with nothing to prepare. */
#include "snapshot/parts_vec.h"

ALWAYS_INLINE vmask match_four(const uint32_t *xids, vec key)
{
    const size_t lanes = vec_lanes();

    return mask_or(
        mask_or(vec_equal(ALL_LANES, vec_load(xids), key), vec_equal(ALL_LANES, vec_load(xids + lanes), key)),
        mask_or(vec_equal(ALL_LANES, vec_load(xids + 2 * lanes), key),
                vec_equal(ALL_LANES, vec_load(xids + 3 * lanes), key)));
}

/* Only long arrays are left early: on short ones a mispredicted branch costs more than it saves. */
ALWAYS_INLINE bool contains(const uint32_t *xids, size_t count, uint32_t xid)
{
    const vec key = vec_splat(xid);
    const size_t lanes = vec_lanes();

    if (count < lanes)
        return mask_any(vec_equal(mask_first(count), vec_load_first(xids, count), key));
    if (count < 4 * lanes) {
        vmask found = vec_equal(ALL_LANES, vec_load(xids + count - lanes), key);

        for (size_t i = 0; i + lanes < count; i += lanes)
            found = mask_or(found, vec_equal(ALL_LANES, vec_load(xids + i), key));
        return mask_any(found);
    }
    for (size_t i = 0; i + 4 * lanes < count; i += 4 * lanes)
        if (mask_any(match_four(xids + i, key)))
            return true;
    return mask_any(match_four(xids + count - 4 * lanes, key));
}

ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    const uint32_t xid = prepared->xmin + offset;
    const bool in_xip = contains(prepared->table, prepared->size, xid);

    if (LIKELY(prepared->subxip_size == 0))
        return in_xip;
    return in_xip || contains(prepared->snapshot->subxip, prepared->subxip_size, xid);
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    (void)memory;
    prepared->table = request->snapshot->xip;
    prepared->size = (uint32_t)snapshot_searched_xip(request->snapshot);
    prepared->subxip_size = (uint32_t)snapshot_searched_subxip(request->snapshot);
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_linear) = {VEC_KERNEL_ID("linear"), needs_no_memory,
                                                            prepare};
