/* PostgreSQL's search of unsorted arrays: 128 bits at a time in 18, one XID at a time in 15. */
#include "model/backend.h"
#include "snapshot/parts.h"

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(model_running(prepared->thread_state, prepared->snapshot, xid, &fault), &fault);
}

static inline uint8_t lookup_one_15(const struct prepared_snapshot *prepared, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(model_running_15(prepared->thread_state, prepared->snapshot, xid, &fault), &fault);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)
DEFINE_BATCH_LOOKUP(lookup_15, lookup_one_15)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    (void)memory;
    prepared->thread_state = request->thread_state;
    prepare_complete(prepared, request, lookup, lookup_one);
}

static void prepare_15(struct prepared_snapshot *prepared, const struct snapshot_request *request,
                       void *memory)
{
    (void)memory;
    prepared->thread_state = request->thread_state;
    prepare_complete(prepared, request, lookup_15, lookup_one_15);
}

const struct snapshot_kernel snapshot_model = {MODEL_ID("pg-model", 18), needs_no_memory, prepare};
const struct snapshot_kernel snapshot_model_15 = {MODEL_ID("pg-model-15", 15), needs_no_memory, prepare_15};
