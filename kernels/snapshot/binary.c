/* Sorts the running XIDs, then uses an ordinary binary search, as InnoDB's read views do. */
#include "snapshot/sorted.h"

ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    const uint32_t *sorted = prepared->table;
    size_t low = 0;
    size_t high = prepared->size;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (sorted[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return sorted[low] == offset;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    prepare_sorted(prepared, request, memory);
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel snapshot_binary = {KERNEL_ID(ROLE_RIVAL, "binary"), sorted_bytes, prepare};
