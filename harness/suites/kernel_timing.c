/* Times a kernel that has been checked. */
#include <stdatomic.h>

#include "measure/clock.h"
#include "measure/passes.h"
#include "suites/kernel_bench.h"

#define CACHE_LINE_BYTES 64u
#define COMMIT_INTERVAL_NS 1000u
#define PREPARATIONS_MAX 20u
#define PREPARATIONS_COLD 4u
#define PREPARING_NS 200000u

void warm_cache(const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        (void)((const volatile uint8_t *)data)[at];
}

static void reset(void *context, unsigned member, uint64_t turn)
{
    const struct kernel_bench *bench = context;
    struct worker *worker = &bench->workers[member];
    const struct view *view =
        &bench->input.views[worker->turn++ % bench->kernels[bench->kernel].checked_views];
    const size_t bytes = view->units * bench->input.unit_bytes;

    (void)turn;
    bench_aim(bench, &worker->task, bench->kernel, view);
    worker->task.data = worker->copy != NULL ? worker->copy : (void *)view->data;
    if (worker->copy != NULL && (worker->copied != view || bench->scans_change_pages)) {
        memcpy(worker->copy, view->data, bytes);
        warm_cache(worker->copy, bytes);
        worker->copied = view;
    }
    if (bench->family->prepare != NULL)
        bench->family->prepare(&worker->task);
}

static uint64_t pass(void *context, unsigned member)
{
    const struct kernel_bench *bench = context;
    struct task *task = &bench->workers[member].task;

    bench->family->run(task);
    return task->items;
}

/* All of a team but its last member, who commits for as long as the others work. */
struct readers {
    struct team team;
    struct kernel_bench *bench;
    team_job_fn *job;
    void *context;
    atomic_uint working;
};

static void read_or_commit(void *context, unsigned member)
{
    struct readers *readers = context;
    const struct kernel_bench *bench = readers->bench;
    struct task *task = &bench->workers[member].task;

    if (member < readers->team.size) {
        readers->job(readers->context, member);
        readers->working--;
        return;
    }
    bench_aim(bench, task, bench->kernel, &bench->input.views[0]);
    for (uint64_t turn = 0; readers->working > 0; turn++) {
        const uint64_t next = clock_now_ns() + COMMIT_INTERVAL_NS;

        bench->family->commit(task, turn);
        while (clock_now_ns() < next)
            continue;
    }
}

static void run_beside_writer(struct team *team, team_job_fn *job, void *context)
{
    struct readers *readers = (struct readers *)team;

    readers->job = job;
    readers->context = context;
    readers->working = team->size;
    readers->bench->team->run(readers->bench->team, read_or_commit, readers);
}

struct preparation {
    const struct kernel_bench *bench;
    double total_ns, items, count;
};

/*
 * Timed apart from the passes. A slow kernel fits so few in a sample that cold code would swell its figure,
 * and a baseline that seems to prepare makes every rival break even too early.
 */
static void time_preparation(void *context, unsigned member)
{
    struct preparation *preparation = context;
    const struct kernel_bench *bench = preparation->bench;
    struct worker *worker = &bench->workers[member];
    const uint64_t deadline = clock_now_ns() + PREPARING_NS;

    for (unsigned turn = 0; member == 0 && turn < PREPARATIONS_MAX; turn++) {
        const struct view *view = &bench->input.views[(worker->turn + turn) % bench->input.view_count];

        bench_aim(bench, &worker->task, bench->kernel, view);
        const uint64_t start = clock_now_ns();

        bench->family->prepare(&worker->task);
        const uint64_t end = clock_now_ns();

        if (turn >= PREPARATIONS_COLD || end > deadline) {
            preparation->total_ns += (double)(end - start) - clock_quality().cost_ns;
            preparation->items += (double)view->items;
            preparation->count++;
        }
        if (end > deadline)
            return;
    }
}

static void record_costs(const struct kernel_bench *bench, struct sample *sample)
{
    const struct kernel_family *family = bench->family;
    struct preparation preparation = {.bench = bench};

    if (family->footprint != NULL)
        sample_set_metric(sample, "bytes", (double)family->footprint(&bench->workers[0].task));
    else if (family->bytes != NULL)
        sample_set_metric(sample, "bytes", (double)bench->kernels[bench->kernel].bytes);
    if (family->prepare == NULL || bench->input.settings.lookups_per_snapshot > 0)
        return;
    bench->team->run(bench->team, time_preparation, &preparation);
    sample_set_metric(sample, "prepare_ns",
                      preparation.total_ns > 0 ? preparation.total_ns / preparation.count : 0);
    sample_set_metric(sample, "scan_items", preparation.items / preparation.count);
}

bool kernel_suite_sample(void *opened, size_t kernel, uint64_t duration_ns, struct sample *sample,
                         struct error *err)
{
    struct kernel_bench *bench = opened;
    const struct worker *first = &bench->workers[0];
    struct readers readers = {.team = *bench->team, .bench = bench};

    if (!bench_select(bench, kernel, err))
        return false;
    if (bench->family->rewarm != NULL)
        bench->family->rewarm(&bench->input, bench->options);
    readers.team.size--;
    readers.team.run = run_beside_writer;
    passes_time(bench->input.settings.with_writer ? &readers.team : bench->team,
                &(struct pass_job){bench, reset, pass}, duration_ns, sample);
    record_costs(bench, sample);
    if (bench->family->kernel(kernel).role == ROLE_MODEL &&
        model_cluster_file_failed(first->task.backend.cluster))
        return error_set(err, ERROR_FAILED, "pg-model cannot write its evicted pages; is /tmp full?");
    return true;
}
