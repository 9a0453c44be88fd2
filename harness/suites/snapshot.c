/* The snapshot suite: does an XID count as running? */
#include "suites/kernel_suite.h"
#include "suites/snapshot_cases.h"

static struct kernel_id kernel_at(size_t index)
{
    return index < snapshot_kernel_count ? snapshot_kernels[index]->id : (struct kernel_id){0};
}

static struct snapshot_request request_for(struct task *task, const struct dataset *dataset)
{
    const struct kernel_case *settings = &task->input->settings;

    return (struct snapshot_request){
        .snapshot = &dataset->snapshot,
        .subtrans = &dataset->logs.subtrans,
        .expected_lookups = settings->lookups_per_snapshot > 0 ? settings->lookups_per_snapshot
                            : settings->steady                 ? UINT32_MAX
                                                               : task->items,
        .one_at_a_time = settings->single,
        .thread_state = &task->backend,
    };
}

static size_t bytes(struct task *task)
{
    const struct snapshot_request request = request_for(task, task_dataset(task));

    return snapshot_kernels[task->kernel]->bytes(&request);
}

static void prepare(struct task *task)
{
    const struct snapshot_request request = request_for(task, task_dataset(task));

    snapshot_kernels[task->kernel]->prepare(&task->snapshot, &request, task->memory);
}

ALWAYS_INLINE void look_up_batches(const struct prepared_snapshot *prepared, const uint32_t *xids,
                                   size_t count, uint8_t *running)
{
    for (size_t i = 0; i < count; i += BATCH_UNITS)
        prepared->lookup(prepared, xids + i, min_u64(count - i, BATCH_UNITS), running + i);
}

static void look_up_singly(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,
                           uint8_t *running)
{
    snapshot_lookup_one_fn *const lookup_one = prepared->lookup_one;

    for (size_t i = 0; i < count; i++)
        running[i] = lookup_one(prepared, xids[i]);
}

static void prepare_and_look_up(struct task *task)
{
    const struct kernel_input *input = task->input;
    const struct snapshot_kernel *kernel = snapshot_kernels[task->kernel];
    const size_t step = input->settings.lookups_per_snapshot;
    struct snapshot_request request = request_for(task, task_dataset(task));

    for (size_t first = 0, dataset = task->dataset; first < task->units; first += step) {
        request.snapshot = &input->datasets[dataset].snapshot;
        kernel->prepare(&task->snapshot, &request, task->memory);
        look_up_batches(&task->snapshot, (uint32_t *)task->data + first, step,
                        (uint8_t *)task->answers + first);
        dataset = dataset + 1 < input->dataset_count ? dataset + 1 : 0;
    }
}

static size_t run(struct task *task)
{
    if (task->input->settings.lookups_per_snapshot > 0)
        prepare_and_look_up(task);
    else if (task->input->settings.single)
        look_up_singly(&task->snapshot, task->data, task->units, task->answers);
    else
        look_up_batches(&task->snapshot, task->data, task->units, task->answers);
    return task->units;
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    list_snapshot_cases(&(struct case_list){&snapshot_suite, options, add, sink});
}

const struct kernel_family snapshot_family = {
    .kernel = kernel_at, .bytes = bytes, .prepare = prepare, .run = run};

DEFINE_KERNEL_SUITE(snapshot);
