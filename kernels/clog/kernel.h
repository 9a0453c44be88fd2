/* Clog kernels: rival ways to ask whether XIDs committed. */
#pragma once

#include "mvcc/logs.h"
#include "simd/isa.h"

struct model_backend;

struct clog_reader {
    const struct xact_logs *logs;
    uint32_t floor;                /* the reader's xmin, for sub-committed XIDs */
    struct model_backend *backend; /* for pg-model kernels; belongs to one thread */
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
