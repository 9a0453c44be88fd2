/* A snapshot table with a wrong kernel in it: one that takes the oldest running XID for finished. */
#include "snapshot/rivals.h"

static uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return xid != prepared->snapshot->xmin && prepared->lookup_topmost(prepared, xid);
}

static void lookup(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,
                   uint8_t *running)
{
    for (size_t i = 0; i < count; i++)
        running[i] = lookup_one(prepared, xids[i]);
}

static size_t bytes(const struct snapshot_request *request)
{
    return snapshot_reference.bytes(request);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    snapshot_reference.prepare(prepared, request, memory);
    prepared->lookup_topmost = prepared->lookup_one;
    prepared->lookup_one = lookup_one;
    prepared->lookup = lookup;
}

static const struct snapshot_kernel planted = {KERNEL_ID(ROLE_RIVAL, "planted"), bytes, prepare};

const struct snapshot_kernel *const snapshot_kernels[] = {&snapshot_reference, &snapshot_auto, &planted};
const size_t snapshot_kernel_count = COUNT_OF(snapshot_kernels);
