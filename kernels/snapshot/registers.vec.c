/* The bitmap of a narrow window, read by permutes: one for each register table, and blends to pick among
 * them. */
#include "snapshot/parts_vec.h"
#include "snapshot/window_map.h"

#define TABLES_MAX 8u /* 1,024 XIDs even with 128-bit tables */

ALWAYS_INLINE vec pick(vec index, uint32_t tables_each, vec low, vec high)
{
    return vec_select(vec_has_any(ALL_LANES, index, (uint16_t)(tables_each * vec_table_words())), high, low);
}

ALWAYS_INLINE vec read_1(const uint32_t *words, vec index)
{
    return vec_permute(words, index);
}

ALWAYS_INLINE vec read_2(const uint32_t *words, vec index)
{
    return pick(index, 1, read_1(words, index), read_1(words + vec_table_words(), index));
}

ALWAYS_INLINE vec read_4(const uint32_t *words, vec index)
{
    return pick(index, 2, read_2(words, index), read_2(words + 2 * vec_table_words(), index));
}

ALWAYS_INLINE vec read_8(const uint32_t *words, vec index)
{
    return pick(index, 4, read_4(words, index), read_4(words + 4 * vec_table_words(), index));
}

#define DEFINE_LOOKUP(tables)                                                                                \
    ALWAYS_INLINE vec answer_##tables(const void *context, vec xids)                                         \
    {                                                                                                        \
        const struct prepared_snapshot *prepared = context;                                                  \
        const vec offsets = vec_minus(xids, prepared->xmin);                                                 \
        const vec words = read_##tables(prepared->table, vec_shift_right(offsets, 5));                       \
                                                                                                             \
        return vec_answers(prepared, xids, vec_bits(vec_bring_down(words, offsets), 1));                     \
    }                                                                                                        \
    DEFINE_VECTOR_LOOKUP(lookup_##tables, answer_##tables, bitmap_lookup_one)

DEFINE_LOOKUP(1)
DEFINE_LOOKUP(2)
DEFINE_LOOKUP(4)
DEFINE_LOOKUP(8)

static unsigned table_doublings(const struct snapshot *snapshot)
{
    return log2_ceil((snapshot_window(snapshot) + (uint64_t)32 * vec_table_words() - 1) / 32 /
                     vec_table_words());
}

static size_t bytes(const struct snapshot_request *request)
{
    const uint64_t tables = (uint64_t)1 << table_doublings(request->snapshot);

    if (tables > TABLES_MAX)
        return SNAPSHOT_TOO_LARGE;
    return max_u64(tables * vec_table_words(), bitmap_words(snapshot_window(request->snapshot))) *
           sizeof(uint32_t);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    static snapshot_lookup_fn *const lookups[] = {lookup_1, lookup_2, lookup_4, lookup_8};

    prepare_bitmap(prepared, request, memory, lookups[table_doublings(request->snapshot)], bitmap_lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_registers) = {VEC_KERNEL_ID("bitmap-registers"), bytes,
                                                               prepare};
