/* A binary search with no branch on the data: a search in every lane, all taking the same number of steps. */
#include "snapshot/parts_vec.h"
#include "snapshot/sorted.h"

ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    const uint32_t *at = prepared->table;

    for (size_t length = prepared->size; length > 1; length -= length / 2)
        at = at[length / 2] <= offset ? at + length / 2 : at;
    return *at == offset;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

ALWAYS_INLINE vec search_lanes(const struct prepared_snapshot *prepared, vec offsets, bool in_registers)
{
    vec at = vec_splat(0);
    vec found = vec_splat(*(const uint32_t *)prepared->table);

    for (uint32_t length = prepared->size; length > 1; length -= length / 2) {
        const vec middle = vec_add(at, vec_splat(length / 2));
        const vec value =
            in_registers ? vec_permute(prepared->table, middle) : vec_gather(prepared->table, middle);
        const vmask too_far = vec_less_signed(ALL_LANES, offsets, value);

        at = vec_select(too_far, at, middle);
        found = vec_select(too_far, found, value);
    }
    return vec_where(vec_equal(ALL_LANES, found, offsets), 1);
}

ALWAYS_INLINE vec answer(const void *context, vec xids)
{
    const struct prepared_snapshot *prepared = context;
    const vec offsets = vec_minus(xids, prepared->xmin);

    return vec_answers(prepared, xids,
                       prepared->size <= vec_table_words() ? search_lanes(prepared, offsets, true)
                                                           : search_lanes(prepared, offsets, false));
}

DEFINE_VECTOR_LOOKUP(lookup, answer, lookup_one)

static size_t bytes(const struct snapshot_request *request)
{
    return max_u64(sorted_bytes(request), vec_table_words() * sizeof(uint32_t));
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    prepare_sorted(prepared, request, memory);
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_branchless) = {VEC_KERNEL_ID("binary-branchless"), bytes,
                                                                prepare};
