/* PostgreSQL's search of unsorted arrays: 128 bits at a time in 18, one XID at a time in 15. */
#include "model/backend.h"
#include "snapshot/parts.h"

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(model_running(prepared->backend, prepared->snapshot, xid, &fault), &fault);
}

static inline uint8_t lookup_one_15(const struct prepared_snapshot *prepared, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(model_running_15(prepared->backend, prepared->snapshot, xid, &fault), &fault);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)
DEFINE_BATCH_LOOKUP(lookup_15, lookup_one_15)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    (void)memory;
    prepared->backend = request->backend;
    prepare_complete(prepared, request, lookup, lookup_one);
}

static void prepare_15(struct prepared_snapshot *prepared, const struct snapshot_request *request,
                       void *memory)
{
    (void)memory;
    prepared->backend = request->backend;
    prepare_complete(prepared, request, lookup_15, lookup_one_15);
}

const struct snapshot_kernel snapshot_model = {{"pg-model", ISA_SCALAR}, needs_no_memory, prepare};
const struct snapshot_kernel snapshot_model_15 = {{"pg-model-15", ISA_SCALAR}, needs_no_memory, prepare_15};
