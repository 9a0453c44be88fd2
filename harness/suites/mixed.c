/* Suite `mixed`: writers and readers on the same heap pages, under each manager that gives xip snapshots. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "suites/mixed_bank.h"
#include "suites/suite.h"
#include "suites/xid_check.h"
#include "suites/xid_contention.h"
#include "xid/kernel.h"

#define MAIN_RIVALS "^(pg-model|auto)$"
#define DURATION_MAX_NS 20000000u /* each sample has a new table, whose XIDs last many times this */
#define CHECK_NS 500000u
#define TRANSFERS_BEFORE_HINT_RACE 1000u

static const struct {
    const char *name;
    const char *input;
    enum run_depth depth;
    const char *kernels;
    struct bank_rules rules;
} scenarios[] = {
    {"read-committed",
     "a committed transfer, beside scans; a snapshot for each statement",
     DEPTH_QUICK,
     NULL,
     {0}},
    {"repeatable-read",
     "a committed transfer, beside scans; a snapshot for each transaction",
     DEPTH_DEFAULT,
     NULL,
     {.repeatable_read = true}},
    {"old-snapshot",
     "as read-committed, while one snapshot holds the horizon until a page is full",
     DEPTH_DEFAULT,
     MAIN_RIVALS,
     {.old_snapshot = true}},
    {"hint-race",
     "a scan of the table, among readers that all set and take back its hints",
     DEPTH_DEFAULT,
     MAIN_RIVALS,
     {.forget_hints = true}},
};

struct input {
    struct bank_rules rules;
    struct team *team;
    unsigned writers; /* the first members */
    struct bank *bank;
};

static const struct xact_kernel *manager_at(size_t index)
{
    for (size_t i = 0; i < xact_kernel_count; i++)
        if (xact_kernel_design(xact_kernels[i])->lists_xids && index-- == 0)
            return xact_kernels[i];
    return NULL;
}

static struct kernel_id kernel_id_at(size_t index)
{
    return manager_at(index) != NULL ? manager_at(index)->id : (struct kernel_id){0};
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct bench_case bench = {.info.suite = "mixed",
                                   .depth = scenarios[i].depth,
                                   .threads = THREADS_SWEEP,
                                   .min_threads = 2,
                                   .kernels = scenarios[i].kernels,
                                   .duration_factor = 4,
                                   .bytes = bank_bytes(options->cpu_count),
                                   .bytes_per_thread = 64 * 1024,
                                   .settings = {i}};

        snprintf(bench.info.name, sizeof bench.info.name, "%s", scenarios[i].name);
        snprintf(bench.info.input, sizeof bench.info.input, "%s", scenarios[i].input);
        add(sink, &bench);
    }
}

static void *open_input(const struct bench_case *bench, const struct suite_options *options,
                        struct team *team, uint64_t *input_hash, struct error *err)
{
    struct input *input = malloc(sizeof *input);

    if (input == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    *input = (struct input){.rules = scenarios[bench->settings[0]].rules, .team = team};
    input->rules.kernel = page_kernel_named("auto");
    input->rules.connections = team->size;
    input->rules.seed = options->seed;
    input->writers = input->rules.forget_hints ? 0 : team->size / 2;
    *input_hash = fingerprint(options->seed, bench->settings, sizeof bench->settings);
    return input;
}

static unsigned work(void *context, unsigned member, unsigned count)
{
    const struct input *input = context;
    unsigned done = 0;

    for (; count > 0; count--) {
        if (member < input->writers) {
            done += bank_transfer(input->bank, member);
        } else {
            bank_audit(input->bank, member);
            done++;
        }
    }
    return done;
}

static bool take_sample(void *context, size_t index, uint64_t duration_ns, struct sample *sample,
                        struct error *err)
{
    struct input *input = context;
    const struct contention_job job = {.context = input, .work = work, .first_bystander = input->writers};
    double scan_rate;

    input->rules.design = xact_kernel_design(manager_at(index));
    input->bank = bank_open(&input->rules, err);
    if (input->bank == NULL)
        return false;
    for (unsigned i = 0; input->writers == 0 && i < TRANSFERS_BEFORE_HINT_RACE; i++)
        bank_transfer(input->bank, 0);
    const bool timed =
        contention_time(input->team, &job, min_u64(duration_ns, DURATION_MAX_NS), sample, &scan_rate, err);

    if (!bank_close(input->bank, err) || !timed)
        return false;
    sample_set_metric(sample, "scans_per_second", input->writers > 0 ? scan_rate : sample->items_per_second);
    return true;
}

/* The totals are checked in every sample too. */
static enum check_outcome check(void *context, size_t index, struct error *err)
{
    const struct input *input = context;

    return check_manager(xact_kernel_design(manager_at(index)), input->team, input->rules.seed, err) &&
                   take_sample(context, index, CHECK_NS, &(struct sample){0}, err)
               ? CHECK_AGREES
               : CHECK_FAILED;
}

const struct suite mixed_suite = {.name = "mixed",
                                  .kernel = kernel_id_at,
                                  .list_cases = list_cases,
                                  .open = open_input,
                                  .check = check,
                                  .sample = take_sample,
                                  .close = free};
