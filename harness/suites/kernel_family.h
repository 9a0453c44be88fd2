/* What a family of kernels supplies to be checked and timed by kernel_suite.c. */
#pragma once

#include "model/backend.h"
#include "page/scan.h"
#include "suites/kernel_input.h"

/* XIDs or infomasks in one call. A page holds at most 291. */
#define BATCH_UNITS 256u

/* One kernel at work on one view, in one thread. */
struct task {
    const struct kernel_input *input;
    size_t kernel;
    size_t dataset;
    uint64_t items;
    void *data; /* the thread's own copy */
    size_t units;
    void *answers; /* a byte a unit, or room for one page's */
    void *memory;  /* what bytes() asked for */
    struct model_backend backend;
    struct fault fault;
    struct prepared_snapshot snapshot;
    struct scan scan;
};

#define TASK_TOO_LARGE SNAPSHOT_TOO_LARGE

struct kernel_family {
    struct kernel_id (*kernel)(size_t index);
    /* The memory that prepare() needs, or TASK_TOO_LARGE. These two are NULL if nothing is prepared. */
    size_t (*bytes)(struct task *task);
    void (*prepare)(struct task *task);
    /* Returns how many bytes of answers it left: on pages, the last page's. Stops at a fault. */
    size_t (*run)(struct task *task);
    /* The kernel's memory, if that is not what bytes() says. May be NULL. */
    size_t (*footprint)(const struct task *task);
    /* Before a sample, brings back into the caches what the last rival pushed out. May be NULL. */
    void (*rewarm)(const struct kernel_input *input, const struct suite_options *options);
    /* One commit by the writer of a with_writer case. May be NULL. */
    void (*commit)(struct task *task, uint64_t turn);
};

static inline const struct dataset *task_dataset(const struct task *task)
{
    return &task->input->datasets[task->dataset];
}

static inline struct scan_request task_scan_request(struct task *task)
{
    return (struct scan_request){dataset_reader(task_dataset(task)), task->items, &task->backend, NULL};
}

static inline uint8_t *task_page(const struct task *task, size_t index)
{
    return index < task->units ? (uint8_t *)task->data + index * PAGE_BYTES : NULL;
}

/* Defines bytes() and prepare() for a family that works on a struct scan. */
#define DEFINE_SCAN_PREPARATION(setup)                                                                       \
    static size_t bytes(struct task *task)                                                                   \
    {                                                                                                        \
        const struct scan_request request = task_scan_request(task);                                         \
                                                                                                             \
        return setup(task)->bytes(&request);                                                                 \
    }                                                                                                        \
                                                                                                             \
    static void prepare(struct task *task)                                                                   \
    {                                                                                                        \
        const struct scan_request request = task_scan_request(task);                                         \
                                                                                                             \
        setup(task)->prepare(&task->scan, &request, task->memory);                                           \
    }
