/* Lock-free reads that bet on neighbouring XIDs, as a table's pages tend to have: one load serves a vector.
 */
#include "clog/parts_vec.h"

ALWAYS_INLINE vec statuses(const struct clog *clog, const uint32_t *xids, const uint8_t *staged, size_t index)
{
    (void)staged;
    return vec_clog_peek(clog, vec_load(xids + index), mask_first(vec_lanes()));
}

DEFINE_VECTOR_READ(read_batch, statuses)

const struct clog_kernel VEC_SYMBOL(clog_nearby) = {VEC_KERNEL_ID("nearby"), read_batch, clog_read_flat};
