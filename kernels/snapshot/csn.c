/*
 * Commit sequence numbers: each XID maps to the moment that it ended, and a snapshot is one such moment.
 * An engine keeps this table up as transactions end. Here it is built from the snapshot, and charged to it.
 */
#include "snapshot/parts.h"

#define WINDOW_MAX (1u << 23)
#define NOT_ENDED UINT64_MAX

/* size is the snapshot's own sequence number. */
ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    return ((const uint64_t *)prepared->table)[offset] >= prepared->size;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

static size_t bytes(const struct snapshot_request *request)
{
    const uint32_t window = snapshot_window(request->snapshot);

    return window > WINDOW_MAX ? SNAPSHOT_TOO_LARGE : window * sizeof(uint64_t);
}

static inline void mark_running(void *numbers, uint32_t offset)
{
    ((uint64_t *)numbers)[offset] = NOT_ENDED;
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    const uint32_t window = snapshot_window(request->snapshot);
    uint64_t *numbers = memory;

    for (uint32_t offset = 0; offset < window; offset++)
        numbers[offset] = offset;
    each_listed(request->snapshot, mark_running, numbers);
    prepared->table = numbers;
    prepared->size = window;
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel snapshot_csn = {KERNEL_ID(ROLE_RIVAL, "csn"), bytes, prepare};
