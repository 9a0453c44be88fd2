/* An opened case, shared by the files that set it up, check it and time it. */
#pragma once

#include "suites/kernel_suite.h"

/* One thread's memory and place in the views. */
struct worker {
    _Alignas(CACHE_ALIGN) struct task task;
    uint8_t *copy;
    size_t memory_bytes;
    size_t turn;
    const struct view *copied;
    bool out_of_memory;
};

struct view_record {
    uint64_t digest; /* of the reference's answers and pages */
    bool known;
};

struct kernel_record {
    size_t checked_views; /* only these are timed */
    size_t bytes;
};

struct kernel_bench {
    const struct kernel_family *family;
    const struct suite_options *options;
    struct team *team;
    struct kernel_input input;
    struct worker *workers;
    struct view_record *views;
    struct kernel_record *kernels;
    struct model_cluster **clusters; /* for each dataset, one of each release; opened when first needed */
    bool scans_change_pages;
    size_t kernel; /* the one being checked or timed */
};

/* Makes a kernel the current one, and gives every worker the memory that it needs. */
bool bench_select(struct kernel_bench *bench, size_t kernel, struct error *err);

/* Points a task at a view, for a kernel, with no data and nothing prepared. */
void bench_aim(const struct kernel_bench *bench, struct task *task, size_t kernel, const struct view *view);

/* Where the cluster behind a pg-model kernel is kept. */
struct model_cluster **bench_cluster(const struct kernel_bench *bench, size_t kernel, size_t dataset);
enum model_release kernel_release(struct kernel_id id);
