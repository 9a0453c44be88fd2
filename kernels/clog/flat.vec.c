/* Lock-free reads of the flat log with no gather: plain byte loads, with vectors before and after them. */
#include "clog/parts_vec.h"

ALWAYS_INLINE vec locate_byte(const void *context, vec xids)
{
    const struct clog *clog = context;

    return vec_min(vec_shift_right(vec_minus(xids, clog->first_xid), 2),
                   vec_splat(clog->page_count * SLRU_PAGE_BYTES - 1));
}

ALWAYS_INLINE vec statuses(struct clog_batch *batch, size_t index)
{
    const vec xids = vec_load(batch->xids + index);

    return vec_keep(vec_in_clog(ALL_LANES, &batch->clog, xids),
                    vec_status_in_word(vec_load_bytes(batch->staged + index), vec_bits(xids, 3)));
}

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *committed)
{
    const struct clog clog = reader->logs->clog;

    while (vec_lanes() > 1 && suits_vectors(reader, count)) {
        const size_t length = min_u64(count, VEC_STAGE_XIDS);
        _Alignas(64) uint8_t staged[VEC_STAGE_XIDS];

        vec_stage_bytes(locate_byte, &clog, clog.bits, xids, length, staged);
        read_vectors(statuses, reader, xids, staged, length, committed);
        xids += length;
        committed += length;
        count -= length;
    }
    clog_read_singly(reader, xids, count, committed);
}

DEFINE_PREFETCHING(read_batch)

const struct clog_kernel VEC_SYMBOL(clog_flat) = {VEC_KERNEL_ID("flat"), read_batch, clog_read_flat};
const struct clog_kernel VEC_SYMBOL(clog_flat_prefetch) = {VEC_KERNEL_ID("flat-prefetch"),
                                                           read_batch_prefetching, clog_read_flat};
