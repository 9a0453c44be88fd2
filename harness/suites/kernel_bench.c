#include "suites/kernel_bench.h"

#include <stdlib.h>

#define RELEASES 2u

enum model_release kernel_release(struct kernel_id id)
{
    return id.release == MODEL_POSTGRES_15 ? MODEL_POSTGRES_15 : MODEL_POSTGRES_18;
}

struct model_cluster **bench_cluster(const struct kernel_bench *bench, size_t kernel, size_t dataset)
{
    return &bench
                ->clusters[dataset * RELEASES + (bench->family->kernel(kernel).release == MODEL_POSTGRES_15)];
}

void bench_aim(const struct kernel_bench *bench, struct task *task, size_t kernel, const struct view *view)
{
    task->input = &bench->input;
    task->kernel = kernel;
    task->dataset = view->dataset;
    task->items = view->items;
    task->units = view->units;
    task->backend = (struct model_backend){.cluster = *bench_cluster(bench, kernel, view->dataset)};
    task->fault = (struct fault){0};
}

/* Touched here, so that it is local to the thread and no pass meets a page fault. */
static void *allocate_for(struct worker *worker, size_t bytes)
{
    const size_t rounded = round_up(bytes + 1, bytes >= PAGE_BYTES ? PAGE_BYTES / 2 : CACHE_ALIGN);
    void *memory = aligned_alloc(bytes >= PAGE_BYTES ? PAGE_BYTES / 2 : CACHE_ALIGN, rounded);

    worker->out_of_memory |= memory == NULL;
    return memory == NULL ? NULL : memset(memory, 0, rounded);
}

/* The first thread reads a lone view where it lies, unless scans would change it. */
static bool needs_copy(const struct kernel_bench *bench, unsigned member)
{
    return member > 0 || bench->input.view_count > 1 || bench->scans_change_pages;
}

static void equip_worker(void *context, unsigned member)
{
    const struct kernel_bench *bench = context;
    const struct kernel_input *input = &bench->input;
    const size_t bytes = bench->kernels[bench->kernel].bytes;
    struct worker *worker = &bench->workers[member];
    size_t units = 0;

    for (size_t i = 0; i < input->view_count; i++)
        units = max_u64(units, input->views[i].units);
    if (worker->task.answers == NULL)
        worker->task.answers = allocate_for(
            worker, input->settings.data == DATA_PAGES ? PAGE_LINES_ROOM * sizeof(uint16_t) : units);
    if (worker->copy == NULL && needs_copy(bench, member))
        worker->copy = allocate_for(worker, units * input->unit_bytes);
    if (worker->task.memory == NULL || worker->memory_bytes < bytes) {
        free(worker->task.memory);
        worker->task.memory = allocate_for(worker, bytes);
        worker->memory_bytes = bytes;
    }
}

bool bench_select(struct kernel_bench *bench, size_t kernel, struct error *err)
{
    bench->kernel = kernel;
    bench->team->run(bench->team, equip_worker, bench);
    for (unsigned member = 0; member < bench->team->size; member++)
        if (bench->workers[member].out_of_memory)
            return error_set(err, ERROR_FAILED, "out of memory for %s", bench->family->kernel(kernel).name);
    return true;
}

static bool allocate_records(struct kernel_bench *bench, struct error *err)
{
    const size_t worker_bytes = bench->team->size * sizeof *bench->workers;
    size_t kernel_count = 1;

    while (bench->family->kernel(kernel_count).name != NULL)
        kernel_count++;
    bench->workers = aligned_alloc(CACHE_ALIGN, worker_bytes);
    if (bench->workers != NULL)
        memset(bench->workers, 0, worker_bytes);
    bench->views = calloc(bench->input.view_count + 1, sizeof *bench->views);
    bench->kernels = calloc(kernel_count, sizeof *bench->kernels);
    bench->clusters = calloc(bench->input.dataset_count * RELEASES + 1, sizeof(struct model_cluster *));
    return (bench->workers != NULL && bench->views != NULL && bench->kernels != NULL &&
            bench->clusters != NULL) ||
           error_out_of_memory(err);
}

void *kernel_suite_open(const struct kernel_family *family, const struct bench_case *bench,
                        const struct suite_options *options, struct team *team, struct dataset *datasets,
                        size_t dataset_count, uint64_t *input_hash, struct error *err)
{
    struct kernel_bench *opened = malloc(sizeof *opened);

    if (opened == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    *opened = (struct kernel_bench){.family = family, .options = options, .team = team};
    if (!kernel_input_open(&opened->input, bench, options, datasets, dataset_count, err) ||
        !allocate_records(opened, err)) {
        kernel_suite_close(opened);
        return NULL;
    }
    *input_hash = opened->input.hash;
    return opened;
}

const struct kernel_input *kernel_suite_input(const void *opened)
{
    return &((const struct kernel_bench *)opened)->input;
}

void kernel_suite_close(void *opened)
{
    struct kernel_bench *bench = opened;

    for (unsigned member = 0; bench->workers != NULL && member < bench->team->size; member++) {
        free(bench->workers[member].copy);
        free(bench->workers[member].task.answers);
        free(bench->workers[member].task.memory);
    }
    for (size_t i = 0; bench->clusters != NULL && i < bench->input.dataset_count * RELEASES; i++)
        model_cluster_close(bench->clusters[i]);
    kernel_input_close(&bench->input);
    free(bench->workers);
    free(bench->views);
    free(bench->kernels);
    free(bench->clusters);
    free(bench);
}
