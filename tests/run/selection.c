/* Which rows a request selects, on a host of any size. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run/selection.h"

#define GIB (UINT64_C(1) << 30)

static struct kernel_id toy_kernel(size_t index)
{
    static const char *const names[] = {"reference", "auto", "other", NULL};

    return (struct kernel_id)KERNEL_ID(index == 0   ? ROLE_REFERENCE
                                       : index == 1 ? ROLE_CHOICE
                                                    : ROLE_RIVAL,
                                       names[index]);
}

static void toy_cases(__attribute__((unused)) const struct suite_options *options, case_sink_fn *add,
                      void *sink)
{
    static const struct bench_case cases[] = {
        {.info.name = "one", .kernels = "^(reference|auto)$"},
        {.info.name = "key", .depth = DEPTH_DEFAULT, .threads = THREADS_SWEEP_KEY},
        {.info.name = "swept", .depth = DEPTH_FULL, .threads = THREADS_SWEEP, .kernels = "auto"},
        {.info.name = "bounded",
         .depth = DEPTH_FULL,
         .threads = THREADS_SWEEP,
         .min_threads = 3,
         .max_threads = 12,
         .kernels = "auto"},
        {.info.name = "all",
         .depth = DEPTH_FULL,
         .threads = THREADS_ALL,
         .kernels = "auto",
         .bytes_per_thread = GIB},
        {.info.name = "pair", .depth = DEPTH_FULL, .threads = THREADS_PAIR, .kernels = "auto"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add(sink, &cases[i]);
}

static const struct suite toy = {.name = "toy", .kernel = toy_kernel, .list_cases = toy_cases};

static bool select_on(unsigned cpu_count, struct run_request request, const struct suite *suite,
                      struct plan *plan, struct error *err)
{
    static unsigned cpus[384];

    for (unsigned i = 0; i < cpu_count; i++)
        cpus[i] = i;
    request.memory_bytes = 16 * GIB;
    *plan = (struct plan){
        .request = request, .placement.count = cpu_count, .options = {.cpu_count = cpu_count, .cpus = cpus}};
    return select_steps(plan, (const struct suite *const[]){suite, NULL}, err);
}

/* A step is written CASE:THREADSxKERNELS, with the reason after one that is skipped. */
static void expect(unsigned cpu_count, struct run_request request, const char *wanted)
{
    struct plan plan;
    struct error err;
    char steps[1024] = "";
    size_t length = 0;

    if (!select_on(cpu_count, request, &toy, &plan, &err)) {
        assert_int_equal(err.kind, ERROR_INPUT);
        snprintf(steps, sizeof steps, "%.*s", (int)strlen(wanted), err.message);
    }
    for (size_t i = 0; i < plan.step_count; i++)
        length += (size_t)snprintf(steps + length, sizeof steps - length, "%s:%ux%zu %s",
                                   plan.steps[i].bench.info.name, plan.steps[i].threads,
                                   plan.steps[i].kernel_count, plan.steps[i].skipped);
    assert_string_equal(steps, wanted);
    free(plan.steps);
}

UNIT_TEST(threads_double_up_to_all_of_the_cpus)
{
    expect(
        192, (struct run_request){.filter = "swept"},
        "swept:1x1 swept:2x1 swept:4x1 swept:8x1 swept:16x1 swept:32x1 swept:64x1 swept:128x1 swept:192x1 ");
    expect(1, (struct run_request){.filter = "swept"}, "swept:1x1 ");
    expect(192, (struct run_request){.filter = "bounded"}, "bounded:4x1 bounded:8x1 bounded:12x1 ");
    expect(6, (struct run_request){.filter = "all|pair"}, "all:6x1 pair:2x1 ");
}

UNIT_TEST(depth_and_filter_choose_cases)
{
    expect(3, (struct run_request){.depth = DEPTH_QUICK}, "one:1x2 ");
    expect(3, (struct run_request){.depth = DEPTH_DEFAULT}, "one:1x2 key:1x3 key:2x1 key:3x1 ");
    expect(2, (struct run_request){.filter = "^toy/(key|swept)/auto/threads:2$"}, "key:2x1 swept:2x1 ");
    expect(2, (struct run_request){.filter = "one/other"}, "--filter 'one/other' matches no row");
    expect(2, (struct run_request){.filter = "("}, "--filter: '(' is not an extended regular expression");
}

UNIT_TEST(only_the_user_can_oversubscribe)
{
    expect(2, (struct run_request){.depth = DEPTH_DEFAULT, .threads = "8, 1"},
           "one:1x2 one:8x2 key:1x3 key:8x3 ");
    expect(2, (struct run_request){.filter = "bounded", .threads = "2-3,13"}, "bounded:3x1 ");
    expect(2, (struct run_request){.threads = "0"}, "--threads '0': the numbers must be from 1 to");
}

UNIT_TEST(what_does_not_fit_is_skipped_with_a_reason)
{
    expect(2, (struct run_request){.filter = "bounded"}, "bounded:3x1 needs 3 CPUs, and the run has 2");
    expect(1, (struct run_request){.filter = "pair", .threads = "2"},
           "pair:2x1 needs 2 CPUs, and the run has 1");
    expect(8, (struct run_request){.filter = "bounded", .threads = "1"},
           "bounded:3x1 --threads has no count from 3 to 12");
    expect(32, (struct run_request){.filter = "all"},
           "all:32x1 needs 32832 MiB of memory, and there is room for 16384 MiB");
}

UNIT_TEST(suites_are_named_in_any_letter_case)
{
    expect(1, (struct run_request){.suites = (const char *[]){"TOY", "toy"}, .suite_count = 2}, "one:1x2 ");
    expect(1, (struct run_request){.suites = (const char *[]){"toys"}, .suite_count = 1},
           "unknown suite 'toys'; the suites are toy");
    expect(1, (struct run_request){.suites = (const char *[]){"toy"}, .suite_count = 1, .workload = "oltp"},
           "suite toy takes no --workload");
}

UNIT_TEST(the_core_to_core_matrix_is_sampled_on_a_large_host)
{
    static const size_t sampled[] = {[DEPTH_QUICK] = 4, [DEPTH_DEFAULT] = 16, [DEPTH_FULL] = 32};

    for (enum run_depth depth = DEPTH_QUICK; depth <= DEPTH_FULL; depth++) {
        struct plan plan;
        struct error err;
        size_t pairs = 0, neighbours = 0, far = 0;

        assert_true(select_on(384, (struct run_request){.depth = depth}, &machine_suite, &plan, &err));
        for (size_t i = 0; i < plan.step_count; i++) {
            const unsigned *pair = plan.steps[i].bench.pair;

            pairs += plan.steps[i].bench.threads == THREADS_PAIR;
            neighbours += pair[1] - pair[0] == 1;
            far += pair[1] - pair[0] >= 192;
        }
        assert_int_equal(pairs, sampled[depth] * (sampled[depth] - 1) / 2);
        assert_true(neighbours > 0 && far > 0);
        free(plan.steps);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_double_up_to_all_of_the_cpus),
        cmocka_unit_test(depth_and_filter_choose_cases),
        cmocka_unit_test(only_the_user_can_oversubscribe),
        cmocka_unit_test(what_does_not_fit_is_skipped_with_a_reason),
        cmocka_unit_test(suites_are_named_in_any_letter_case),
        cmocka_unit_test(the_core_to_core_matrix_is_sampled_on_a_large_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
