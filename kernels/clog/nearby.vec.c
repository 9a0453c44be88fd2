/* Lock-free reads that bet on neighbouring XIDs, as a table's pages tend to have: one load serves a vector.
 */
#include "clog/parts_vec.h"

ALWAYS_INLINE vec statuses(struct clog_batch *batch, size_t index)
{
    return vec_clog_peek(&batch->clog, &batch->near, vec_load(batch->xids + index), ALL_LANES);
}

DEFINE_VECTOR_READ(read_batch, statuses)

const struct clog_kernel VEC_SYMBOL(clog_nearby) = {VEC_KERNEL_ID("nearby"), read_batch, clog_read_flat};
