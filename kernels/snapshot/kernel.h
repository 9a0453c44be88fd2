/* Snapshot kernels: rival ways to ask whether XIDs count as running. */
#pragma once

#include "simd/kernel_id.h"
#include "snapshot/commit_bound.h"

struct prepared_snapshot;

struct snapshot_request {
    const struct snapshot *snapshot;
    const struct xact_logs *logs;  /* read only if the snapshot has overflowed */
    uint64_t expected_lookups;     /* `auto` prepares no more than these can repay */
    bool one_at_a_time;            /* tells `auto` that lookup_one will be used */
    void *thread_state;            /* for a kernel that keeps some between lookups; otherwise NULL */
    status_reader_fn *read_status; /* for a host whose clog is not in memory; it gets thread_state */
};

/* Both give an enum lookup_answer for any XID. Arrays may have any length, and need no padding. */
typedef void snapshot_lookup_fn(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,
                                uint8_t *running);
typedef uint8_t snapshot_lookup_one_fn(const struct prepared_snapshot *prepared, uint32_t xid);

/* Threads may share one that has no thread_state. */
struct prepared_snapshot {
    snapshot_lookup_fn *lookup;
    snapshot_lookup_one_fn *lookup_one;

    /* The rest is the kernel's own. */
    uint32_t xmin;
    uint32_t window;
    const void *table;
    uint32_t size;
    uint32_t subxip_size;
    uint32_t multipliers[2];
    const struct snapshot *snapshot;
    const struct slru *subtrans;
    void *thread_state;
    snapshot_lookup_one_fn *lookup_topmost; /* what lookup_one calls once it has climbed pg_subtrans */
    snapshot_lookup_fn *lookup_parentless;  /* and what lookup calls for the XIDs that need no climb */
    struct commit_bound *bound;
    struct status_source statuses;
};

#define SNAPSHOT_TOO_LARGE SIZE_MAX

struct snapshot_kernel {
    struct kernel_id id;
    /* The memory that prepare() needs, or SNAPSHOT_TOO_LARGE if this structure cannot hold the snapshot. */
    size_t (*bytes)(const struct snapshot_request *request);
    /* memory is 64-byte aligned. It, the snapshot and the logs must outlive *prepared. Cannot fail. */
    void (*prepare)(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory);
};

/* The first is the reference. */
extern const struct snapshot_kernel *const snapshot_kernels[];
extern const size_t snapshot_kernel_count;

/* Takes every snapshot. */
extern const struct snapshot_kernel snapshot_auto;

#define DECLARE_SNAPSHOT_KERNEL(symbol) extern const struct snapshot_kernel symbol;
