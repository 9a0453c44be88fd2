/* Clog kernels: rival ways to ask whether XIDs committed. */
#pragma once

#include "mvcc/logs.h"
#include "simd/kernel_id.h"

struct clog_reader {
    const struct xact_logs *logs;
    uint32_t floor;     /* the reader's xmin, for sub-committed XIDs */
    void *thread_state; /* for a kernel that keeps some between reads; otherwise NULL */
};

/* Both give xid_did_commit() as an enum lookup_answer, for any XID. Arrays need no padding. */
typedef void clog_read_fn(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                          uint8_t *committed);
typedef uint8_t clog_read_one_fn(const struct clog_reader *reader, uint32_t xid);

struct clog_kernel {
    struct kernel_id id;
    clog_read_fn *read;
    clog_read_one_fn *read_one;
};

/* The first is the reference. */
extern const struct clog_kernel *const clog_kernels[];
extern const size_t clog_kernel_count;

extern const struct clog_kernel clog_auto;

#define DECLARE_CLOG_KERNEL(symbol) extern const struct clog_kernel symbol;
