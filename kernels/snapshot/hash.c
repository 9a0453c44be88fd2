/* An open-addressing hash with linear probing, at most an eighth full, so that most probes end at once. */
#include <string.h>

#include "snapshot/parts.h"

#define GOLDEN_RATIO 0x9E3779B1u

static unsigned slot_bits(const struct snapshot *snapshot)
{
    return 1 + log2_ceil(4 * listed_count(snapshot));
}

/* The slot that holds the offset, or the empty one where it would go. size is 32 minus slot_bits(). */
ALWAYS_INLINE uint32_t *probe(const struct prepared_snapshot *prepared, uint32_t offset)
{
    uint32_t *slots = (uint32_t *)prepared->table;
    uint32_t at = offset * GOLDEN_RATIO >> prepared->size;

    /* One test for both endings, so that a hit is no harder to predict than a miss. */
    while (min_u64(slots[at] ^ offset, ~slots[at]) != 0)
        at = (at + 1) & UINT32_MAX >> prepared->size;
    return &slots[at];
}

ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    return *probe(prepared, offset) == offset;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

static size_t bytes(const struct snapshot_request *request)
{
    return sizeof(uint32_t) << slot_bits(request->snapshot);
}

static inline void insert(void *prepared, uint32_t offset)
{
    *probe(prepared, offset) = offset;
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    prepared->table = memset(memory, 0xFF, bytes(request));
    prepared->size = 32 - slot_bits(request->snapshot);
    each_listed(request->snapshot, insert, prepared);
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel snapshot_hash = {KERNEL_ID(ROLE_RIVAL, "hash"), bytes, prepare};
