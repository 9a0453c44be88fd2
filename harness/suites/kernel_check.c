/* Holds a kernel against the reference, on answers and on the pages afterwards, before it may be timed. */
#include "measure/clock.h"
#include "suites/kernel_bench.h"

/* A slow kernel is checked, and then timed, on fewer views. It still meets each only rarely. */
#define VIEWS_AT_LEAST 16u
#define CHECK_BUDGET_NS 20000000u

#define REFERENCE 0u

static uint64_t digest_pages(struct kernel_bench *bench, struct task *task, const struct view *view)
{
    _Alignas(64) uint8_t page[PAGE_BYTES];
    uint64_t digest = 0;

    task->data = page;
    task->units = 1;
    for (size_t i = 0; i < view->units && task->fault.kind == FAULT_NONE; i++) {
        const uint8_t *original = view->data + i * PAGE_BYTES;

        memcpy(page, original, PAGE_BYTES);
        const size_t answer_bytes = bench->family->run(task);

        digest = fingerprint(digest + answer_bytes, task->answers, answer_bytes);
        if (memcmp(page, original, PAGE_BYTES) != 0) {
            bench->scans_change_pages = true;
            digest = fingerprint(digest, page, PAGE_BYTES);
        }
    }
    task->data = NULL;
    return digest + task->fault.kind;
}

static uint64_t digest_view(struct kernel_bench *bench, size_t kernel, const struct view *view)
{
    struct task *task = &bench->workers[0].task;

    bench_aim(bench, task, kernel, view);
    if (bench->family->prepare != NULL)
        bench->family->prepare(task);
    if (bench->input.settings.data == DATA_PAGES)
        return digest_pages(bench, task, view);
    /* Otherwise a kernel that wrote nothing would pass on the answers of the one before. */
    memset(task->answers, 0xFF, view->units);
    task->data = (void *)view->data;
    return fingerprint(0, task->answers, bench->family->run(task));
}

/* False, with the reason, if the logs cannot answer this family's questions. */
static bool learn_view(struct kernel_bench *bench, size_t index, struct error *err)
{
    struct view_record *record = &bench->views[index];

    if (record->known)
        return true;
    record->digest = digest_view(bench, REFERENCE, &bench->input.views[index]);
    record->known = bench->workers[0].task.fault.kind == FAULT_NONE;
    if (!record->known)
        fault_explain(&bench->workers[0].task.fault, err);
    return record->known;
}

/* False, with the reason, if the kernel cannot take this input. */
static bool size_up(struct kernel_bench *bench, size_t kernel, struct error *err)
{
    const struct kernel_input *input = &bench->input;
    struct task task = {0};

    if (input->view_count == 0)
        return error_set(err, ERROR_INPUT, "this input gives the suite nothing to do");
    if (input->lacks_huge_pages)
        return error_set(err, ERROR_FAILED, "the host gave no huge pages");
    for (size_t i = 0; i < input->view_count && bench->family->bytes != NULL; i++) {
        bench_aim(bench, &task, kernel, &input->views[i]);
        bench->kernels[kernel].bytes = max_u64(bench->kernels[kernel].bytes, bench->family->bytes(&task));
    }
    return bench->kernels[kernel].bytes != TASK_TOO_LARGE ||
           error_set(err, ERROR_INPUT, "the window is too wide for this structure");
}

static bool open_clusters(struct kernel_bench *bench, size_t kernel, struct error *err)
{
    for (size_t dataset = 0; dataset < bench->input.dataset_count; dataset++) {
        struct model_cluster **cluster = bench_cluster(bench, kernel, dataset);

        if (*cluster == NULL)
            *cluster = model_cluster_open(&bench->input.datasets[dataset].logs,
                                          kernel_release(bench->family->kernel(kernel)),
                                          bench->options->slru_buffers, err);
        if (*cluster == NULL)
            return false;
    }
    return true;
}

enum check_outcome kernel_suite_check(void *opened, size_t kernel, struct error *err)
{
    struct kernel_bench *bench = opened;
    const struct kernel_id id = bench->family->kernel(kernel);
    size_t *checked = &bench->kernels[kernel].checked_views;
    uint64_t spent_ns = 0;

    if (!size_up(bench, kernel, err))
        return CHECK_SKIP;
    if ((id.role == ROLE_MODEL && !open_clusters(bench, kernel, err)) || !bench_select(bench, kernel, err))
        return CHECK_FAILED;
    for (*checked = 0; *checked < bench->input.view_count; ++*checked) {
        if (*checked >= VIEWS_AT_LEAST && spent_ns > CHECK_BUDGET_NS)
            break;
        if (!learn_view(bench, *checked, err))
            return CHECK_SKIP;
        if (kernel == REFERENCE || id.role == ROLE_CEILING)
            continue;

        const uint64_t start = clock_now_ns();

        if (digest_view(bench, kernel, &bench->input.views[*checked]) != bench->views[*checked].digest) {
            error_format(err, ERROR_FAILED, "%s disagrees with the reference on part %zu of the input",
                         id.name, *checked + 1);
            return CHECK_FAILED;
        }
        spent_ns += clock_now_ns() - start;
    }
    return CHECK_AGREES;
}
