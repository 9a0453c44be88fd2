/* The figures of a contended sample, from tallies whose right answers are known. */
#include "unit.h"

#include <math.h>

#include "measure/clock.h"
#include "measure/contention.h"

#define DURATION_NS 1000000u

static double metric(const struct sample *sample, const char *name)
{
    assert_non_null(sample_metric(sample, name));
    return sample_metric(sample, name)->value;
}

static void expect_near(double value, double wanted, double tolerance)
{
    if (!(fabs(value / wanted - 1) <= tolerance))
        fail_msg("wanted %g, got %g", wanted, value);
}

struct script {
    double overlaps[3]; /* of each try */
    unsigned tries;
};

/* Threads 0 and 1 share the latencies 1 to 10,000 ns, the slowest fifty times longer. Thread 2 is slower yet.
 */
static bool make_tallies(void *context, uint64_t duration_ns, struct contention_tally *tallies,
                         MAYBE_UNUSED struct error *err)
{
    struct script *script = context;
    const uint64_t last_end = (uint64_t)(script->overlaps[script->tries++] * (double)duration_ns);

    tallies[0] = (struct contention_tally){.operations = 300, .last_end = duration_ns, .cpu_share = 1};
    tallies[1] = (struct contention_tally){.operations = 100, .last_end = last_end, .cpu_share = 0.5};
    tallies[2] = (struct contention_tally){.operations = 7, .last_end = duration_ns, .cpu_share = 1};
    for (uint64_t ns = 1; ns <= 10000; ns++)
        tally_add_latency(&tallies[ns > 3000], ns > 9950 ? ns * 50 : ns, 3);
    tally_add_latency(&tallies[2], 1000000000, 1000000);
    return true;
}

static struct sample sample_of(struct script *script, double *background_rate)
{
    struct sample sample = {0};
    struct error err;

    assert_true(contenders_time(&(struct contenders){script, make_tallies, 3, 2, false}, DURATION_NS, &sample,
                                background_rate, &err));
    return sample;
}

UNIT_TEST(a_known_distribution_gives_its_percentiles)
{
    const double half_a_bucket = 1.0 / 64;
    double background_rate;
    const struct sample sample = sample_of(&(struct script){.overlaps = {1}}, &background_rate);

    expect_near(metric(&sample, METRIC_P50_NS), 5000, half_a_bucket);
    expect_near(metric(&sample, METRIC_P99_NS), 9900, half_a_bucket);
    expect_near(metric(&sample, METRIC_P999_NS), 9990 * 50, half_a_bucket);
    expect_near(metric(&sample, METRIC_FAIRNESS), 0.8, 1e-9);
    expect_near(sample.real_ns, 5000, 1e-9);
    expect_near(sample.cpu_ns, 3750, 1e-9);
    expect_near(sample.items_per_second, 400000, 1e-9);
    expect_near(background_rate, 7000, 1e-9);
}

UNIT_TEST(a_sample_with_little_overlap_is_retaken_twice_at_most)
{
    struct script recovers = {.overlaps = {0.7, 0.8, 1}}, never = {.overlaps = {0.1, 0.2, 0.3}};
    const struct sample second = sample_of(&recovers, NULL), third = sample_of(&never, NULL);

    expect_near(metric(&second, METRIC_OVERLAP), 0.8, 1e-5);
    expect_near(metric(&third, METRIC_OVERLAP), 0.3, 1e-5);
}

static uint64_t pass_of_20_us(MAYBE_UNUSED void *context, MAYBE_UNUSED unsigned thread, unsigned batch)
{
    clock_spin_until(clock_now_ns() + UINT64_C(20000) * batch);
    return batch;
}

/* A loaded host can only add time, so these bounds are from below. */
UNIT_TEST(real_operations_are_no_faster_than_they_took)
{
    const struct contention_job job = {.work.pass = pass_of_20_us, .think_ns = 30000};
    struct thread_pool caller = pool_of_caller();
    struct sample sample = {0};
    struct error err;

    assert_true(contention_time(&caller, &job, DURATION_NS, &sample, NULL, &err));
    assert_true(metric(&sample, METRIC_P50_NS) > 19500);
    assert_true(sample.real_ns > 49900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_distribution_gives_its_percentiles),
        cmocka_unit_test(a_sample_with_little_overlap_is_retaken_twice_at_most),
        cmocka_unit_test(real_operations_are_no_faster_than_they_took),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
