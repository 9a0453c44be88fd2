/* The ceiling: loads the byte that holds each status, and does nothing with it. The log must span the XIDs.
 */
#include "clog/parts.h"

static inline uint8_t read_one(const struct clog_reader *reader, uint32_t xid)
{
    return reader->logs->clog.bits[(xid - reader->logs->clog.first_xid) / 4];
}

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *restrict committed)
{
    if (clog_outgrows_caches(&reader->logs->clog))
        prefetch_statuses(&reader->logs->clog, xids, count);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        committed[i] = read_one(reader, xids[i]);
}

const struct clog_kernel clog_limit = {KERNEL_ID(ROLE_CEILING, "limit-load"), read_batch, read_one};
