/* What clog kernels share. */
#pragma once

#include "clog/kernel.h"

uint8_t clog_read_plainly(const struct clog_reader *reader, uint32_t xid);

/* A loop of clog_read_flat(). */
clog_read_fn clog_read_singly;

/* The flat log's status for an XID, where XACT_UNRECORDED also means "ask the plain rule". */
ALWAYS_INLINE enum xact_status clog_peek(const struct clog *clog, uint32_t xid)
{
    return LIKELY(clog_spans(clog, xid) && xid_is_normal(xid)) ? clog_status(clog, xid) : XACT_UNRECORDED;
}

ALWAYS_INLINE bool status_is_final(enum xact_status status)
{
    return status - 1u < 2;
}

static inline uint8_t clog_read_flat(const struct clog_reader *reader, uint32_t xid)
{
    const enum xact_status status = clog_peek(&reader->logs->clog, xid);

    return LIKELY(status_is_final(status)) ? status & XACT_COMMITTED : clog_read_plainly(reader, xid);
}

/* A batch, given an inline single read. */
ALWAYS_INLINE void read_each(clog_read_one_fn *read_one, const struct clog_reader *reader,
                             const uint32_t *xids, size_t count, uint8_t *restrict committed)
{
    for (size_t i = 0; i < count; i++)
        committed[i] = read_one(reader, xids[i]);
}

static inline bool clog_outgrows_caches(const struct clog *clog)
{
    return clog->page_count > (24u << 20) / SLRU_PAGE_BYTES;
}

/* Starts a whole batch's cache misses at once. A prefetch outside the log does no harm. */
ALWAYS_INLINE void prefetch_statuses(const struct clog *clog, const uint32_t *xids, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(clog->bits + (xids[i] - clog->first_xid) / 4);
}
