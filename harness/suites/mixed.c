/* The mixed suite: writers and readers on the same heap pages, under each manager whose snapshots list XIDs.
 */
#include <stdlib.h>

#include "measure/contention.h"
#include "suites/mixed_bank.h"
#include "suites/suite.h"
#include "suites/xid_check.h"
#include "xid/kernel.h"

#define DURATION_MAX_NS 20000000u /* each sample has a new table, whose XIDs last many times this */
#define CHECK_NS 500000u
#define TRANSFERS_BEFORE_HINT_RACE 1000u

static const struct {
    const char *name;
    const char *input;
    enum run_depth depth;
    bool with_rivals;
    struct bank_rules rules;
} scenarios[] = {
    {"read-committed",
     "a committed transfer, beside scans; a snapshot for each statement",
     DEPTH_QUICK,
     true,
     {0}},
    {"repeatable-read",
     "a committed transfer, beside scans; a snapshot for each transaction",
     DEPTH_DEFAULT,
     true,
     {.repeatable_read = true}},
    {"old-snapshot",
     "as read-committed, while one snapshot holds the horizon until a page is full",
     DEPTH_DEFAULT,
     false,
     {.old_snapshot = true}},
    {"hint-race",
     "a scan of the table, among readers that all set and take back its hints",
     DEPTH_DEFAULT,
     false,
     {.forget_hints = true}},
};

struct mixed_case {
    struct bank_rules rules;
    struct thread_pool *pool;
    unsigned writers; /* the first threads */
    struct bank *bank;
};

static const struct xact_kernel *manager_at(size_t index)
{
    for (size_t i = 0; i < xact_kernel_count; i++)
        if (xact_kernel_design(xact_kernels[i])->lists_xids && index-- == 0)
            return xact_kernels[i];
    return NULL;
}

static struct kernel_id kernel_at(size_t index)
{
    return manager_at(index) != NULL ? manager_at(index)->id : (struct kernel_id){0};
}

static void list_cases(const struct case_list *list)
{
    static const struct kernel_choice main_kernels = {
        .without_roles = ROLE_BIT(ROLE_RIVAL) | ROLE_BIT(ROLE_CEILING), .one_build = true};

    for (unsigned i = 0; i < COUNT_OF(scenarios); i++) {
        struct bench_case bench = {.depth = scenarios[i].depth,
                                   .kernels =
                                       scenarios[i].with_rivals ? (struct kernel_choice){0} : main_kernels,
                                   .threads = THREADS_SWEEP,
                                   .min_threads = 2,
                                   .duration_factor = 4,
                                   .bytes = bank_bytes(list->options->cpu_count),
                                   .bytes_per_thread = 64 * 1024,
                                   .mixed.scenario = i};

        case_name(&bench, "%s", scenarios[i].name);
        case_describe(&bench, "%s", scenarios[i].input);
        case_add(list, bench);
    }
}

static void *open_case(const struct bench_case *bench, const struct suite_options *options,
                       struct thread_pool *pool, uint64_t *input_hash, struct error *err)
{
    const uint64_t hashed[6] = {bench->mixed.scenario}; /* saved results hold the hash of six words */
    struct mixed_case *opened = malloc(sizeof *opened);

    if (opened == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    *opened = (struct mixed_case){.rules = scenarios[bench->mixed.scenario].rules, .pool = pool};
    opened->rules.kernel = &page_auto;
    opened->rules.connections = pool->size;
    opened->rules.seed = options->seed;
    opened->writers = opened->rules.forget_hints ? 0 : pool->size / 2;
    *input_hash = fingerprint(options->seed, hashed, sizeof hashed);
    return opened;
}

static uint64_t pass(void *context, unsigned thread, unsigned batch)
{
    const struct mixed_case *opened = context;
    unsigned done = 0;

    for (; batch > 0; batch--) {
        if (thread < opened->writers) {
            done += bank_transfer(opened->bank, thread);
        } else {
            bank_audit(opened->bank, thread);
            done++;
        }
    }
    return done;
}

static bool take_sample(void *context, size_t index, uint64_t duration_ns, struct sample *sample,
                        struct error *err)
{
    struct mixed_case *opened = context;
    const struct contention_job job = {.work = {.context = opened, .pass = pass},
                                       .measured = opened->writers};
    double scan_rate;

    opened->rules.design = xact_kernel_design(manager_at(index));
    opened->bank = bank_open(&opened->rules, err);
    if (opened->bank == NULL)
        return false;
    for (unsigned i = 0; opened->writers == 0 && i < TRANSFERS_BEFORE_HINT_RACE; i++)
        bank_transfer(opened->bank, 0);
    const bool timed =
        contention_time(opened->pool, &job, min_u64(duration_ns, DURATION_MAX_NS), sample, &scan_rate, err);

    if (!bank_close(opened->bank, err) || !timed)
        return false;
    sample_set_metric(sample, METRIC_SCANS_PER_SECOND,
                      opened->writers > 0 ? scan_rate : sample->items_per_second);
    return true;
}

/* The totals are checked in every sample too. */
static enum check_outcome check(void *context, size_t index, struct error *err)
{
    const struct mixed_case *opened = context;

    return check_manager(xact_kernel_design(manager_at(index)), opened->pool, opened->rules.seed, err) &&
                   take_sample(context, index, CHECK_NS, &(struct sample){0}, err)
               ? CHECK_AGREES
               : CHECK_FAILED;
}

const struct suite mixed_suite = {.name = "mixed",
                                  .contended = true,
                                  .kernel = kernel_at,
                                  .list_cases = list_cases,
                                  .open = open_case,
                                  .check = check,
                                  .sample = take_sample,
                                  .close = free};
