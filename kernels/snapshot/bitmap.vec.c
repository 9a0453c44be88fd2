/* A bit for each XID in the window, read from memory; the vector builds gather. */
#include "snapshot/parts_vec.h"
#include "snapshot/window_map.h"

ALWAYS_INLINE vec answer(const void *context, vec xids)
{
    const struct prepared_snapshot *prepared = context;
    const vec offsets = vec_minus(xids, prepared->xmin);
    const vec clamped = vec_min(offsets, vec_splat(prepared->window));
    const vec words = vec_gather(prepared->table, vec_shift_right(clamped, 5));

    return vec_or(vec_bits(vec_bring_down(words, clamped), 1),
                  vec_where(vec_after_window(xids, offsets, prepared->window), 1));
}

DEFINE_VECTOR_LOOKUP(lookup, answer, bitmap_lookup_one)

static size_t bytes(const struct snapshot_request *request)
{
    return bitmap_words(snapshot_window(request->snapshot)) * sizeof(uint32_t);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    prepare_bitmap(prepared, request, memory, lookup, bitmap_lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_bitmap) = {VEC_KERNEL_ID("bitmap"), bytes, prepare};
