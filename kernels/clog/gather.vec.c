/* Lock-free reads of the flat log with a gather instruction. */
#include "clog/parts_vec.h"

ALWAYS_INLINE vec statuses(struct clog_batch *batch, size_t index)
{
    const vec xids = vec_load(batch->xids + index);
    const vmask inside = vec_in_clog(ALL_LANES, &batch->clog, xids);
    const vec words = vec_gather(batch->clog.bits, vec_keep(inside, vec_clog_word_index(&batch->clog, xids)));

    return vec_keep(inside, vec_status_in_word(words, xids));
}

DEFINE_VECTOR_READ(read_batch, statuses)
DEFINE_PREFETCHING(read_batch)

const struct clog_kernel VEC_SYMBOL(clog_gather) = {VEC_KERNEL_ID("gather"), read_batch, clog_read_flat};
const struct clog_kernel VEC_SYMBOL(clog_gather_prefetch) = {VEC_KERNEL_ID("gather-prefetch"),
                                                             read_batch_prefetching, clog_read_flat};
