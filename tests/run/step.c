/* The order of events in a step, seen by a suite that only keeps a log. */
#include "unit.h"

#include <string.h>

#include "run/step.h"

enum {
    GOOD,
    PICKY,
    FOREIGN,
    WRONG
};

static char events[64]; /* o open, c check, s sample, x close */

static void note(char event)
{
    events[strlen(events)] = event;
}

static struct kernel_id toy_kernel(size_t index)
{
    const struct kernel_id ids[] = {KERNEL_ID(ROLE_RIVAL, "good"),
                                    KERNEL_ID(ROLE_RIVAL, "picky"),
                                    {.name = "foreign", .isa = isa_available(ISA_NEON) ? ISA_AVX2 : ISA_NEON},
                                    KERNEL_ID(ROLE_RIVAL, "wrong")};

    return ids[index];
}

static void *toy_open(__attribute__((unused)) const struct bench_case *bench,
                      __attribute__((unused)) const struct suite_options *options,
                      __attribute__((unused)) struct team *team, uint64_t *input_hash,
                      __attribute__((unused)) struct error *err)
{
    note('o');
    *input_hash = 42;
    return events;
}

static enum check_outcome toy_check(__attribute__((unused)) void *input, size_t kernel, struct error *err)
{
    note('c');
    error_format(err, ERROR_FAILED, "its own words");
    return kernel == GOOD ? CHECK_AGREES : kernel == PICKY ? CHECK_SKIP : CHECK_FAILED;
}

static bool toy_sample(__attribute__((unused)) void *input, size_t kernel, uint64_t duration_ns,
                       struct sample *sample, __attribute__((unused)) struct error *err)
{
    note('s');
    assert_int_equal(kernel, GOOD);
    sample->real_ns = (double)duration_ns;
    return true;
}

static void toy_close(__attribute__((unused)) void *input)
{
    note('x');
}

static bool run_step(struct step step, struct measurement *rows, struct error *err)
{
    static const struct suite toy = {
        .kernel = toy_kernel, .open = toy_open, .check = toy_check, .sample = toy_sample, .close = toy_close};
    struct team team = team_of_caller();

    memset(events, 0, sizeof events);
    step.suite = &toy;
    step.bench = (struct bench_case){.info = {.suite = "toy", .name = "case"}, .duration_factor = 5};
    step.threads = 1;
    return step_time(&step, &(struct suite_options){0}, &(struct pace){.rounds = 3, .sample_ns = 10}, &team,
                     7, rows, err);
}

UNIT_TEST(every_check_comes_before_any_sample)
{
    struct measurement rows[3];
    struct error err;

    assert_true(run_step((struct step){.kernels = {FOREIGN, GOOD, PICKY}, .kernel_count = 3}, rows, &err));
    assert_string_equal(events, "occsssx");
    assert_non_null(strstr(rows[0].skipped, "this CPU lacks"));
    assert_string_equal(rows[1].skipped, "");
    assert_string_equal(rows[1].kernel, "good");
    assert_int_equal((int)rows[1].sample.real_ns, 50);
    assert_int_equal(rows[1].input_hash, 42);
    assert_int_equal(rows[1].repetition, 7);
    assert_string_equal(rows[2].skipped, "its own words");
}

UNIT_TEST(one_wrong_kernel_keeps_all_from_being_timed)
{
    struct measurement rows[2];
    struct error err;

    assert_false(run_step((struct step){.kernels = {GOOD, WRONG}, .kernel_count = 2}, rows, &err));
    assert_string_equal(events, "occx");
    assert_int_equal(err.kind, ERROR_FAILED);
    assert_string_equal(err.message,
                        "toy/case/wrong/threads:1: failed its check and was not timed: its own words");
}

UNIT_TEST(a_skipped_step_builds_nothing)
{
    struct measurement row;
    struct error err;

    assert_true(
        run_step((struct step){.kernels = {GOOD}, .kernel_count = 1, .skipped = "too big"}, &row, &err));
    assert_string_equal(events, "");
    assert_string_equal(row.skipped, "too big");
}

UNIT_TEST(fewer_rows_get_more_rounds)
{
    assert_int_equal(pace_of_depth(DEPTH_DEFAULT, 1000).spare_rounds, 0);
    assert_in_range(pace_of_depth(DEPTH_DEFAULT, 200).spare_rounds, 2,
                    pace_of_depth(DEPTH_DEFAULT, 1).spare_rounds - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_check_comes_before_any_sample),
        cmocka_unit_test(one_wrong_kernel_keeps_all_from_being_timed),
        cmocka_unit_test(a_skipped_step_builds_nothing),
        cmocka_unit_test(fewer_rows_get_more_rounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
