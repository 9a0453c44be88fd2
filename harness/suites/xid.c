/* Suite `xid`: the life of a transaction on rival managers, as threads are added. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "suites/suite.h"
#include "suites/xid_check.h"
#include "suites/xid_contention.h"
#include "suites/xid_load.h"
#include "xid/kernel.h"

/* The other managers differ from pg-model only in how they draw an XID. */
#define SNAPSHOT_DESIGNS "^(pg-model|auto|lease-csn)(-llsc)?$"

enum setting {
    SETTING_SHAPE,
    SETTING_SAVEPOINTS,
    SETTING_IDLE,
    SETTING_READ_ONLY_PERCENT,
    SETTING_THINK_NS,
};

static const struct {
    const char *name;
    const char *input;
    enum run_depth depth;
    enum xid_shape shape;
    unsigned savepoints;
} plain_cases[] = {
    {"assign", "draw an XID and publish it; one in 256 commits", DEPTH_DEFAULT, SHAPE_ASSIGN, 0},
    {"begin-commit", "begin, assign, write clog, leave the running set; no WAL", DEPTH_QUICK, SHAPE_COMMIT,
     0},
    {"begin-snapshot-commit", "begin, take and copy a snapshot, assign, commit; no WAL", DEPTH_QUICK,
     SHAPE_SNAPSHOT, 0},
    {"savepoints-8", "begin-snapshot-commit with 8 sub-XIDs", DEPTH_DEFAULT, SHAPE_SNAPSHOT, 8},
    {"savepoints-100", "begin-snapshot-commit with 100 sub-XIDs, more than a server caches", DEPTH_DEFAULT,
     SHAPE_SNAPSHOT, 100},
};

/* Each varies one setting of begin-snapshot-commit. Every second point belongs to --full. */
static const struct sweep {
    const char *name;
    const char *axis;
    const char *unit;
    enum setting setting;
    enum case_threads threads;
    const char *kernels;
    unsigned point_count;
    unsigned points[9];
} sweeps[] = {
    {"idle",
     "idle connections",
     " idle connections",
     SETTING_IDLE,
     THREADS_ONE,
     SNAPSHOT_DESIGNS,
     9,
     {1, 3, 10, 30, 100, 300, 1000, 3000, 10000}},
    {"think",
     "think time (ns)",
     " ns of thinking after each",
     SETTING_THINK_NS,
     THREADS_ALL,
     NULL,
     5,
     {0, 100, 300, 1000, 3000}},
    {"read-only",
     "read-only share (%)",
     "% read-only",
     SETTING_READ_ONLY_PERCENT,
     THREADS_ALL,
     SNAPSHOT_DESIGNS,
     7,
     {0, 25, 50, 75, 90, 99, 100}},
};

struct input {
    struct xid_recipe recipe;
    uint64_t think_ns;
    uint64_t seed;
    struct team *team;
    size_t kernel_count;
    struct xid_load *loads[]; /* by kernel; each is made when it is first timed */
};

static struct kernel_id kernel_id_at(size_t index)
{
    return index < xact_kernel_count ? xact_kernels[index]->id : (struct kernel_id){0};
}

static size_t count_kernels(void)
{
    size_t count = 0;

    while (kernel_id_at(count).name != NULL)
        count++;
    return count;
}

static struct xid_recipe recipe_of(const struct bench_case *bench)
{
    return (struct xid_recipe){.shape = (enum xid_shape)bench->settings[SETTING_SHAPE],
                               .idle_connections = (unsigned)bench->settings[SETTING_IDLE],
                               .savepoints = (unsigned)bench->settings[SETTING_SAVEPOINTS],
                               .read_only_share = PERCENT(bench->settings[SETTING_READ_ONLY_PERCENT])};
}

static void add_case(struct bench_case *bench, const struct suite_options *options, case_sink_fn *add,
                     void *sink)
{
    const struct xid_recipe recipe = recipe_of(bench);

    snprintf(bench->info.suite, sizeof bench->info.suite, "xid");
    bench->duration_factor = 2;
    bench->bytes = count_kernels() * xid_load_bytes(&recipe, options->cpu_count);
    bench->bytes_per_thread = count_kernels() * 64 * 1024;
    add(sink, bench);
}

static struct bench_case sweep_case(const struct sweep *sweep, unsigned point)
{
    const unsigned x = sweep->points[point];
    struct bench_case bench = {.info.sweep.x = x,
                               .depth = point % 2 == 0 ? DEPTH_DEFAULT : DEPTH_FULL,
                               .threads = sweep->threads,
                               .kernels = sweep->kernels,
                               .settings = {[SETTING_SHAPE] = SHAPE_SNAPSHOT}};

    bench.settings[sweep->setting] = x;
    snprintf(bench.info.name, sizeof bench.info.name, "%s-%u", sweep->name, x);
    snprintf(bench.info.input, sizeof bench.info.input, "begin-snapshot-commit with %u%s", x, sweep->unit);
    snprintf(bench.info.sweep.name, sizeof bench.info.sweep.name, "%s", sweep->name);
    snprintf(bench.info.sweep.x_name, sizeof bench.info.sweep.x_name, "%s", sweep->axis);
    return bench;
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    for (size_t i = 0; i < COUNT_OF(plain_cases); i++) {
        struct bench_case bench = {
            .info.headline = plain_cases[i].depth == DEPTH_QUICK,
            .depth = plain_cases[i].depth,
            .threads = THREADS_SWEEP,
            .settings = {
                [SETTING_SHAPE] = plain_cases[i].shape, [SETTING_SAVEPOINTS] = plain_cases[i].savepoints}};

        snprintf(bench.info.name, sizeof bench.info.name, "%s", plain_cases[i].name);
        snprintf(bench.info.input, sizeof bench.info.input, "%s", plain_cases[i].input);
        add_case(&bench, options, add, sink);
    }
    for (const struct sweep *sweep = sweeps; sweep < sweeps + COUNT_OF(sweeps); sweep++) {
        for (unsigned point = 0; point < sweep->point_count; point++) {
            struct bench_case bench = sweep_case(sweep, point);

            add_case(&bench, options, add, sink);
        }
    }
}

static void *open_input(const struct bench_case *bench, const struct suite_options *options,
                        struct team *team, uint64_t *input_hash, struct error *err)
{
    struct input *input = calloc(1, sizeof *input + count_kernels() * sizeof(struct xid_load *));

    if (input == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    *input = (struct input){recipe_of(bench), bench->settings[SETTING_THINK_NS], options->seed, team,
                            count_kernels()};
    /* The seed only picks which transactions are read-only, so it does not change the work. */
    *input_hash = fingerprint(0, bench->settings, sizeof bench->settings);
    return input;
}

static enum check_outcome check(void *context, size_t index, struct error *err)
{
    const struct input *input = context;
    const struct xact_kernel *kernel = xact_kernels[index];

    return kernel->id.role == ROLE_CEILING ||
                   check_manager(xact_kernel_design(kernel), input->team, input->seed, err)
               ? CHECK_AGREES
               : CHECK_FAILED;
}

static bool take_sample(void *context, size_t index, uint64_t duration_ns, struct sample *sample,
                        struct error *err)
{
    struct input *input = context;
    struct xid_load **load = &input->loads[index];
    double listed;

    if (*load == NULL)
        *load = xid_load_create(xact_kernel_design(xact_kernels[index]), &input->recipe, input->team->size,
                                input->seed, err);
    const struct contention_job job = {.context = *load, .work = xid_load_work, .think_ns = input->think_ns};

    if (*load == NULL || !contention_time(input->team, &job, duration_ns, sample, NULL, err))
        return false;
    if (xid_load_take_listed(*load, &listed))
        sample_set_metric(sample, "listed_xids", listed);
    return true;
}

static void close_input(void *context)
{
    struct input *input = context;

    for (size_t i = 0; i < input->kernel_count; i++)
        xid_load_free(input->loads[i]);
    free(input);
}

const struct suite xid_suite = {.name = "xid",
                                .kernel = kernel_id_at,
                                .list_cases = list_cases,
                                .open = open_input,
                                .check = check,
                                .sample = take_sample,
                                .close = close_input};
