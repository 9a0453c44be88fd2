/* The ceiling: reads each XID and writes a byte, deciding nothing. One at a time, it is the price of a call.
 */
#include "snapshot/parts_vec.h"

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    (void)prepared;
    return xid & 1;
}

ALWAYS_INLINE vec answer(const void *context, vec xids)
{
    (void)context;
    return vec_bits(xids, 1);
}

DEFINE_VECTOR_LOOKUP(lookup, answer, lookup_one)

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    (void)memory;
    prepare_complete(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_limit) = {VEC_KERNEL_ID_AS(ROLE_CEILING, "limit-copy"),
                                                           needs_no_memory, prepare};
