/* Lock-free reads of the flat log with a gather instruction. */
#include "clog/parts_vec.h"

ALWAYS_INLINE vec statuses(const struct clog *clog, const uint32_t *xids, const uint8_t *staged, size_t index)
{
    const vec batch = vec_load(xids + index);
    const vmask inside = vec_in_clog(clog, batch);
    const vec words = vec_gather(clog->bits, vec_keep(inside, vec_clog_word_index(clog, batch)));

    (void)staged;
    return vec_keep(inside, vec_status_in_word(words, batch));
}

DEFINE_VECTOR_READ(read_batch, statuses)
DEFINE_PREFETCHING(read_batch)

const struct clog_kernel VEC_SYMBOL(clog_gather) = {VEC_KERNEL_ID("gather"), read_batch, clog_read_flat};
const struct clog_kernel VEC_SYMBOL(clog_gather_prefetch) = {VEC_KERNEL_ID("gather-prefetch"),
                                                             read_batch_prefetching, clog_read_flat};
