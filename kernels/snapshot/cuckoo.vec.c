/*
 * An open-addressing hash in which a key has one of two slots, so a lookup is two loads and no branch.
 * Its size follows the number of running XIDs, however wide the window is.
 */
#include "base/random.h"
#include "snapshot/parts_vec.h"

DECLARE_SNAPSHOT_KERNEL(snapshot_binary)

#define EVICTIONS_MAX 64
#define ATTEMPTS_MAX 32

struct builder {
    struct prepared_snapshot *prepared;
    uint32_t *slots;
    uint32_t empty; /* xmax's offset: it counts as running anyway, so no lookup can misread an empty slot */
    bool stuck;
};

/* size is 32 minus the bits of a slot number. */
ALWAYS_INLINE uint32_t slot_of(const struct prepared_snapshot *prepared, uint32_t offset, int choice)
{
    return offset * prepared->multipliers[choice] >> prepared->size;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    const uint32_t *slots = prepared->table;
    const uint32_t offset = xid - prepared->xmin;
    const uint8_t first = slots[slot_of(prepared, offset, 0)] == offset;
    const uint8_t second = slots[slot_of(prepared, offset, 1)] == offset;

    return first | second | after_window(prepared, xid);
}

ALWAYS_INLINE vmask in_slot(const struct prepared_snapshot *prepared, vec offsets, int choice)
{
    const vec slots =
        vec_shift_right(vec_mul(offsets, vec_splat(prepared->multipliers[choice])), prepared->size);
    const bool in_registers = vec_lanes() > 1 && UINT32_MAX >> prepared->size < vec_table_words();

    return vec_equal(ALL_LANES,
                     in_registers ? vec_permute(prepared->table, slots) : vec_look_up(prepared->table, slots),
                     offsets);
}

ALWAYS_INLINE vec answer(const void *context, vec xids)
{
    const struct prepared_snapshot *prepared = context;
    const vec offsets = vec_minus(xids, prepared->xmin);

    return vec_where(mask_or(mask_or(in_slot(prepared, offsets, 0), in_slot(prepared, offsets, 1)),
                             vec_after_window(xids, offsets, prepared->window)),
                     1);
}

DEFINE_VECTOR_LOOKUP(lookup, answer, lookup_one)

static unsigned slot_bits(const struct snapshot *snapshot)
{
    return log2_ceil(max_u64(4 * listed_count(snapshot), max_u64(vec_table_words(), 8)));
}

static size_t bytes(const struct snapshot_request *request)
{
    return round_up((size_t)1 << slot_bits(request->snapshot), vec_lanes()) * sizeof(uint32_t);
}

static inline void insert(void *target, uint32_t offset)
{
    struct builder *builder = target;
    const uint32_t empty = builder->empty;
    uint32_t at = slot_of(builder->prepared, offset, 0);

    if (builder->slots[slot_of(builder->prepared, offset, 1)] == offset)
        return;
    for (int evictions = 0; evictions < EVICTIONS_MAX; evictions++) {
        const uint32_t evicted = builder->slots[at];

        builder->slots[at] = offset;
        if (evicted == empty || evicted == offset)
            return;
        offset = evicted;
        at ^= slot_of(builder->prepared, offset, 0) ^ slot_of(builder->prepared, offset, 1);
    }
    builder->stuck = true;
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    const unsigned bits = slot_bits(request->snapshot);
    struct rng rng = {0};

    prepared->table = memory;
    prepared->size = 32 - bits;
    for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        struct builder builder = {prepared, memory, snapshot_window(request->snapshot), false};
        const uint64_t random = rng_next(&rng);

        prepared->multipliers[0] = (uint32_t)random | 1;
        prepared->multipliers[1] = (uint32_t)(random >> 32) | 1;
        for (size_t i = 0; i < (size_t)1 << bits; i += vec_lanes())
            vec_store(builder.slots + i, vec_splat(builder.empty));
        each_listed(request->snapshot, insert, &builder);
        if (!builder.stuck) {
            prepare_listed(prepared, request, lookup, lookup_one);
            return;
        }
    }
    snapshot_binary.prepare(prepared, request, memory);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_cuckoo) = {VEC_KERNEL_ID("cuckoo"), bytes, prepare};
