/* The plain rule. */
#include "snapshot/parts.h"

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(snapshot_counts_running(prepared->snapshot, prepared->subtrans, xid, &fault),
                         &fault);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    (void)memory;
    prepare_complete(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel snapshot_reference = {KERNEL_ID(ROLE_REFERENCE, "reference"), needs_no_memory,
                                                   prepare};
