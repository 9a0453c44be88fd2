/* The commit log (pg_xact): two bits an XID. */
#pragma once

#include <stdbool.h>

#include "mvcc/slru.h"

#define CLOG_XIDS_PER_PAGE (SLRU_PAGE_BYTES * 4)
#define CLOG_RING_PAGES (1u << 17)

enum xact_status {
    XACT_UNRECORDED = 0, /* running, or lost in a crash */
    XACT_COMMITTED = 1,
    XACT_ABORTED = 2,
    XACT_SUB_COMMITTED = 3, /* its parent decides */
};

/* One range of the ring, laid flat so that a read is one load. It may cross 2^32. */
struct clog {
    const uint8_t *bits; /* page_count pages, 4-byte aligned */
    uint32_t first_xid;  /* a multiple of CLOG_XIDS_PER_PAGE */
    uint32_t page_count;
    const bool *has_page; /* NULL if there are no gaps; the bits of a gap must read as zero */
};

/* The status at an index into packed bits. */
static inline enum xact_status clog_unpack(const uint8_t *bits, uint32_t index)
{
    return (enum xact_status)(bits[index / 4] >> (index % 4 * 2) & 3);
}

static inline bool clog_spans(const struct clog *clog, uint32_t xid)
{
    return (xid - clog->first_xid) / CLOG_XIDS_PER_PAGE < clog->page_count;
}

static inline bool clog_holds(const struct clog *clog, uint32_t xid)
{
    return clog_spans(clog, xid) &&
           (clog->has_page == NULL || clog->has_page[(xid - clog->first_xid) / CLOG_XIDS_PER_PAGE]);
}

/* The recorded status of an XID that the log spans. */
static inline enum xact_status clog_status(const struct clog *clog, uint32_t xid)
{
    return clog_unpack(clog->bits, xid - clog->first_xid);
}

/* Records a status in the writable bits of a range that starts at first_xid. Not atomic. */
static inline void clog_record(uint8_t *bits, uint32_t first_xid, uint32_t xid, enum xact_status status)
{
    const uint32_t index = xid - first_xid;
    const unsigned shift = index % 4 * 2;

    bits[index / 4] = (uint8_t)((bits[index / 4] & ~(3u << shift)) | (unsigned)status << shift);
}
