/*
 * A model of how PostgreSQL answers the rules' questions: the baseline on hosts with no server.
 * It leaves out work that a server does, never adds any, so a ratio over it errs on the low side.
 */
#pragma once

#include "mvcc/reader.h"
#include "simd/kernel_id.h"

/* A model kernel's thread_state is a struct model_backend, whose cluster is of this release. */
#define MODEL_ID(kernel_name, major)                                                                         \
    {                                                                                                        \
        .name = (kernel_name), .role = ROLE_MODEL, .algorithm = "pg-model", .release = (major)               \
    }

enum model_release {
    MODEL_POSTGRES_18 = 18, /* 128-bit xip search; a lock for each bank of 16 buffers */
    MODEL_POSTGRES_15 = 15, /* scalar xip search; one lock, and at most 128 buffers */
};

/* The server's shared memory: the buffers and locks in front of the logs. Threads share it. */
struct model_cluster;

/* The logs must outlive the cluster. Returns NULL on failure. */
struct model_cluster *model_cluster_open(const struct xact_logs *logs, enum model_release release,
                                         struct slru_buffers buffers, struct error *err);
void model_cluster_close(struct model_cluster *cluster);

/* What was asked for, rounded up to whole banks or cut to the release's limit. */
struct slru_buffers model_cluster_buffers(const struct model_cluster *cluster);

/* Whether the temporary file failed, so that misses were cheaper than they should be. */
bool model_cluster_file_failed(const struct model_cluster *cluster);

/* One thread's private state. Start it as {.cluster = cluster}. */
struct model_backend {
    struct model_cluster *cluster;
    uint32_t cached_xid; /* the last XID found committed or aborted */
    bool cached_committed;
};

/* XidInMVCCSnapshot, in each release. */
bool model_running(struct model_backend *backend, const struct snapshot *snapshot, uint32_t xid,
                   struct fault *fault);
bool model_running_15(struct model_backend *backend, const struct snapshot *snapshot, uint32_t xid,
                      struct fault *fault);

/* TransactionIdDidCommit. */
bool model_committed(struct model_backend *backend, uint32_t xid, uint32_t floor, struct fault *fault);

/* HeapTupleGetUpdateXid: its locks, but not its allocation or its list of recent multixacts. */
uint32_t model_updater(struct model_backend *backend, uint32_t multi, struct fault *fault);

/* What a commit does to clog, without changing the XID's status. */
void model_recommit(struct model_backend *backend, uint32_t xid);
