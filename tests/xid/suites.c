/* The xid and mixed suites, and the timing loop that they share. No test depends on how long anything takes.
 */
#include <math.h>
#include <string.h>

#include "histories.h"
#include "measure/contention.h"
#include "suites/mixed_bank.h"
#include "suites/suite.h"
#include "unit.h"

#define SAMPLE_NS 200000u
#define TRANSFERS 4000u /* a third more than the table has room for */

static void run_on_threads(struct thread_pool *pool, thread_job_fn *job, void *context)
{
    run_threads(pool->size, pool->oversubscribed ? ONE_CPU : ANY_CPU, job, context);
}

static double metric(const struct sample *sample, const char *name)
{
    assert_non_null(sample_metric(sample, name));
    return sample_metric(sample, name)->value;
}

struct suite_visit {
    const struct suite *suite;
    struct thread_pool pool;
    enum run_depth depth;
    unsigned rows;
};

static void expect_sample(const struct sample *sample, unsigned threads)
{
    assert_true(sample->iterations > 0 && sample->real_ns > 0 && sample->items_per_second > 0);
    assert_true(metric(sample, "p50_ns") <= metric(sample, "p99_ns"));
    assert_true(metric(sample, "p99_ns") <= metric(sample, "p999_ns"));
    assert_true(metric(sample, "fairness") > 0.999 / threads && metric(sample, "fairness") < 1.001);
    assert_true(metric(sample, "overlap") >= 0 && metric(sample, "overlap") <= 1);
}

static void visit_case(void *context, const struct bench_case *bench)
{
    struct suite_visit *visit = context;
    const struct suite_options options = {.seed = 1};
    struct error err;
    uint64_t hash;

    if (bench->depth > visit->depth)
        return;
    void *input = visit->suite->open(bench, &options, &visit->pool, &hash, &err);

    assert_non_null(input);
    for (size_t kernel = 0; visit->suite->kernel(kernel).name != NULL; kernel++) {
        const struct kernel_id id = visit->suite->kernel(kernel);
        struct sample sample = {0};

        if (id.role != ROLE_CHOICE && id.role != ROLE_MODEL)
            continue;
        if (visit->suite->check(input, kernel, &err) != CHECK_AGREES ||
            !visit->suite->sample(input, kernel, SAMPLE_NS, &sample, &err))
            fail_msg("%s/%s: %s", bench->info.name, id.name, err.message);
        expect_sample(&sample, visit->pool.size);
        visit->rows++;
    }
    visit->suite->close(input);
}

static void visit_suite(const struct suite *suite, unsigned threads, bool one_cpu, enum run_depth depth)
{
    struct suite_visit visit = {
        suite, {.size = threads, .oversubscribed = one_cpu, .run = run_on_threads}, depth, 0};

    suite->list_cases(
        &(struct case_list){suite, &(struct suite_options){.cpu_count = threads}, visit_case, &visit});
    assert_true(visit.rows >= 2);
}

UNIT_TEST(every_default_case_runs)
{
    visit_suite(&xid_suite, 2, false, DEPTH_DEFAULT);
    visit_suite(&mixed_suite, 2, false, DEPTH_DEFAULT);
}

UNIT_TEST(eight_threads_on_one_cpu_finish)
{
    visit_suite(&xid_suite, 8, true, DEPTH_QUICK);
    visit_suite(&mixed_suite, 8, true, DEPTH_QUICK);
}

static uint64_t only_the_first_succeeds(void *context, unsigned thread, unsigned count)
{
    for (volatile unsigned i = 0; i < count; i++)
        continue;
    return thread == 0 && context != NULL ? count : 0;
}

UNIT_TEST(only_successes_are_counted)
{
    struct thread_pool pool = {.size = 2, .run = run_on_threads};
    struct contention_job job = {.work = {.context = &pool, .pass = only_the_first_succeeds}};
    struct sample sample = {0};
    struct error err;

    assert_true(contention_time(&pool, &job, SAMPLE_NS, &sample, NULL, &err));
    assert_true(fabs(metric(&sample, "fairness") - 0.5) < 1e-6);
    assert_true(fabs(sample.real_ns * sample.items_per_second / 1e9 - 2) < 1e-6);
    job.work.context = NULL;
    assert_false(contention_time(&pool, &job, SAMPLE_NS / 100, &sample, NULL, &err));
}

static struct bank *audited_bank;
static bool auditor_is_misled;

/* Has the auditor scan before each of the teller's statements, so in the middle of its transfers. */
static void snapshot_with_audit(struct xact_session *session, struct xact_snapshot *snapshot)
{
    if (session->index == 0)
        bank_audit(audited_bank, 1);
    xact_design_named("pg-model")->take_snapshot(session, snapshot);
    /* What a bare fetch-add can cause: a running XID that the snapshot has passed over. */
    if (session->index == 1 && auditor_is_misled)
        xact_snapshot_set_bounds(snapshot, snapshot->xmax + 1, snapshot->xmax + 1);
}

static bool bank_balances(bool misled, struct error *err)
{
    struct xact_design design = *xact_design_named("pg-model");

    design.take_snapshot = snapshot_with_audit;
    auditor_is_misled = misled;
    audited_bank = bank_open(
        &(struct bank_rules){.design = &design, .kernel = page_kernel_named("auto"), .connections = 2}, err);
    assert_non_null(audited_bank);
    for (unsigned i = 0; i < 20; i++)
        bank_transfer(audited_bank, 0);
    return bank_close(audited_bank, err);
}

UNIT_TEST(a_wrong_snapshot_shows_in_the_total)
{
    struct error err;

    assert_true(bank_balances(false, &err));
    assert_false(bank_balances(true, &err));
    assert_non_null(strstr(err.message, "a scan found a total of"));
}

static unsigned count_commits(bool old_snapshot, unsigned transfers_an_audit)
{
    const struct bank_rules rules = {.design = xact_design_named("auto"),
                                     .kernel = page_kernel_named("auto"),
                                     .connections = 2,
                                     .old_snapshot = old_snapshot};
    struct error err;
    struct bank *bank = bank_open(&rules, &err);
    unsigned commits = 0;

    assert_non_null(bank);
    for (unsigned i = 1; i <= TRANSFERS; i++) {
        commits += bank_transfer(bank, 0);
        for (unsigned scan = 0; i % transfers_an_audit == 0 && scan < 4; scan++)
            bank_audit(bank, 1);
    }
    assert_true(bank_close(bank, &err));
    return commits;
}

UNIT_TEST(pruning_makes_room_unless_an_old_snapshot_is_held)
{
    assert_true(count_commits(false, TRANSFERS) > TRANSFERS * 9 / 10);
    assert_true(count_commits(true, TRANSFERS) < TRANSFERS * 8 / 10);
    assert_true(count_commits(true, 100) > TRANSFERS * 8 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_case_runs),
        cmocka_unit_test(eight_threads_on_one_cpu_finish),
        cmocka_unit_test(only_successes_are_counted),
        cmocka_unit_test(a_wrong_snapshot_shows_in_the_total),
        cmocka_unit_test(pruning_makes_room_unless_an_old_snapshot_is_held),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
