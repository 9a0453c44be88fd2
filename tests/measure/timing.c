/* The timing core. Bounds on times are one-sided, or relative, so that they hold on a loaded machine. */
#include "unit.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/random.h"
#include "measure/clock.h"
#include "measure/memory.h"
#include "measure/passes.h"
#include "measure/rounds.h"

#define MILLISECOND UINT64_C(1000000)

static struct {
    struct rng jitter;
    uint64_t now, tick;
} fake;

/* A reading takes 25 ns on average. */
static uint64_t fake_now_ns(void)
{
    fake.now += 5 + rng_below(&fake.jitter, 41);
    return fake.now / fake.tick * fake.tick;
}

UNIT_TEST(finds_a_tick_shorter_or_longer_than_a_reading)
{
    static const uint64_t ticks[] = {1, 16, 40, 1000, MILLISECOND};

    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        fake.tick = ticks[i];
        const struct clock_quality quality = clock_quality_of(fake_now_ns);

        assert_int_equal((uint64_t)quality.tick_ns, ticks[i]);
        if (ticks[i] <= 40)
            assert_in_range((uint64_t)quality.cost_ns, 23, 27);
    }
}

struct turns {
    size_t order[64];
    size_t count, fail_at;
    unsigned taken[3];
};

static bool take_turn(void *context, size_t rival, uint64_t duration_ns, struct sample *sample,
                      struct error *err)
{
    static const double times[] = {5, 900, 1, 7, 3, 2, 8}, extras[] = {10, 30, 20, 50, 40, 60, 70};
    struct turns *turns = context;
    const unsigned round = turns->taken[rival - 10]++;

    assert_int_equal(duration_ns, 77);
    assert_int_equal(sample->metric_count, 0);
    turns->order[turns->count++] = rival;
    sample->real_ns = times[round] * (double)rival;
    sample->iterations = round;
    sample_set_metric(sample, "extra", extras[round]);
    return turns->count != turns->fail_at || error_set(err, ERROR_FAILED, "planted");
}

static bool run_contest(struct contest contest, struct turns *turns, struct sample medians[3])
{
    static const size_t rivals[] = {10, 11, 12};
    struct error err;

    contest.context = turns;
    contest.sample = take_turn;
    contest.rivals = rivals;
    contest.rival_count = COUNT_OF(rivals);
    contest.duration_ns = 77;
    void *scratch = test_malloc(rounds_scratch_bytes(&contest));
    const bool done = rounds_run(&contest, scratch, medians, &err);

    test_free(scratch);
    return done;
}

UNIT_TEST(rivals_take_shuffled_turns_and_the_median_is_kept)
{
    struct turns turns = {0}, other = {0};
    struct sample medians[3];
    unsigned leaders = 0;

    assert_true(run_contest((struct contest){.rounds = 5, .seed = 1}, &turns, medians));
    assert_int_equal(turns.count, 15);
    for (size_t i = 0; i < 15; i += 3) {
        assert_int_equal(1 << turns.order[i] | 1 << turns.order[i + 1] | 1 << turns.order[i + 2], 7 << 10);
        leaders |= 1u << turns.order[i];
    }
    assert_true(__builtin_popcount(leaders) > 1);
    assert_int_equal((int)medians[2].real_ns, 5 * 12);
    assert_int_equal(medians[2].iterations, 0);
    assert_int_equal((int)sample_metric(&medians[2], "extra")->value, 30);

    assert_true(run_contest((struct contest){.rounds = 5, .seed = 2}, &other, medians));
    assert_memory_not_equal(turns.order, other.order, sizeof turns.order);
}

UNIT_TEST(spare_rounds_come_in_pairs_while_there_is_time)
{
    struct turns ample = {0}, late = {0}, failing = {.fail_at = 4};
    struct sample medians[3];

    assert_true(run_contest((struct contest){.rounds = 3, .spare_rounds = 3, .spare_ns = UINT64_MAX}, &ample,
                            medians));
    assert_int_equal(ample.count, 5 * 3);
    assert_true(run_contest((struct contest){.rounds = 3, .spare_rounds = 4}, &late, medians));
    assert_int_equal(late.count, 3 * 3);
    assert_false(run_contest((struct contest){.rounds = 3}, &failing, medians));
    assert_int_equal(failing.count, 4);
}

struct waits {
    uint64_t resets, passes;
    uint64_t between_ns; /* from each reset's end to the next one's start */
    uint64_t reset_end;
};

static void spin(uint64_t duration_ns)
{
    for (const uint64_t start = clock_now_ns(); clock_now_ns() - start < duration_ns;)
        continue;
}

static void slow_reset(void *context, __attribute__((unused)) unsigned member, uint64_t turn)
{
    struct waits *waits = context;

    assert_int_equal(turn, waits->resets++);
    if (turn > 0)
        waits->between_ns += clock_now_ns() - waits->reset_end;
    spin(200000);
    waits->reset_end = clock_now_ns();
}

static uint64_t quick_pass(void *context, __attribute__((unused)) unsigned member)
{
    struct waits *waits = context;

    assert_int_equal(++waits->passes, waits->resets);
    spin(20000);
    return 100;
}

UNIT_TEST(resets_count_in_neither_real_nor_cpu_time)
{
    struct team team = team_of_caller();
    struct waits waits = {0};
    struct sample sample = {0};

    passes_time(&team, &(struct pass_job){&waits, slow_reset, quick_pass}, 5 * MILLISECOND, &sample);
    waits.between_ns += clock_now_ns() - waits.reset_end;
    assert_in_range(sample.iterations, 100, 100 * (waits.passes - 1));
    assert_true(sample.real_ns > 150);
    assert_true(sample.real_ns * (double)sample.iterations <= (double)waits.between_ns);
    assert_true(sample.cpu_ns > 0 && sample.cpu_ns <= sample.real_ns * 1.000001);
    assert_float_equal((float)(sample.items_per_second * sample.real_ns / 1e9), 1, 1e-5f);
}

static uint64_t sleeping_pass(void *context, __attribute__((unused)) unsigned member)
{
    ++*(unsigned *)context;
    usleep(50000);
    return 1;
}

UNIT_TEST(a_long_pass_runs_once_and_sleep_is_not_cpu_time)
{
    struct team team = team_of_caller();
    struct sample sample = {0};
    unsigned passes = 0;

    passes_time(&team, &(struct pass_job){.context = &passes, .pass = sleeping_pass}, MILLISECOND, &sample);
    assert_int_equal(passes, 1);
    assert_int_equal(sample.iterations, 1);
    assert_true(sample.real_ns > 49 * MILLISECOND && sample.cpu_ns < sample.real_ns / 2);
}

/* Takes one fault on each of the two pages that it gave back. */
static void fault_twice(uint8_t *pages)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    madvise(pages, 2 * page, MADV_DONTNEED);
    for (size_t i = 0; i < 2; i++)
        ((volatile uint8_t *)pages)[i * page] = 1;
}

static void faulting_reset(void *pages, __attribute__((unused)) unsigned member,
                           __attribute__((unused)) uint64_t turn)
{
    fault_twice(pages);
}

static uint64_t faulting_pass(void *pages, __attribute__((unused)) unsigned member)
{
    fault_twice(pages);
    return 4;
}

/* Page faults stand in for hardware events, which a virtual machine seldom has. */
UNIT_TEST(counters_see_passes_and_not_resets)
{
    static const struct counter_event events[] = {
        {"absent", PERF_TYPE_SOFTWARE, 9999},
        {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"minor", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {NULL, 0, 0}};
    struct team team = team_of_caller();
    struct counters counters;
    struct region region;
    struct error err;

    if (!counters_open(&counters, events))
        skip();
    counters_close(&counters);
    assert_true(region_map(&region, 1 << 17, PAGES_ORDINARY, &err));
    const struct pass_job job = {region.data, faulting_reset, faulting_pass};
    double fewest[2] = {1e9, 1e9};

    /* Other faults can only add to a count. */
    for (unsigned attempt = 0; attempt < 5; attempt++) {
        struct sample sample = {0};

        passes_count(&team, &job, MILLISECOND, events, &sample);
        assert_int_equal(sample.metric_count, 2);
        for (size_t i = 0; i < 2; i++)
            if (sample_metric(&sample, events[i + 1].name)->value < fewest[i])
                fewest[i] = sample_metric(&sample, events[i + 1].name)->value;
    }
    assert_float_equal((float)fewest[0], 0.5f, 0.1f);
    assert_float_equal((float)fewest[1], 0.5f, 0.1f);
    region_unmap(&region);
}

static void expect_ordinary_region(enum page_kind kind)
{
    enum {
        BYTES = (4 << 20) + 1
    };
    struct region region;
    struct error err;

    assert_true(region_map(&region, BYTES, kind, &err));
    assert_false(region.huge);
    assert_int_equal((uintptr_t)region.data % (uintptr_t)sysconf(_SC_PAGESIZE), 0);
    assert_int_equal(((uint8_t *)region.data)[BYTES - 1]++, 0);
    region_unmap(&region);
    region_unmap(&region);
}

UNIT_TEST(a_region_claims_only_the_huge_pages_that_it_got)
{
    struct region region;
    struct error err;

    expect_ordinary_region(PAGES_ORDINARY);
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0)
        expect_ordinary_region(PAGES_HUGE);
    assert_false(region_map(&region, SIZE_MAX / 4, PAGES_ORDINARY, &err));
    assert_null(region.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_tick_shorter_or_longer_than_a_reading),
        cmocka_unit_test(rivals_take_shuffled_turns_and_the_median_is_kept),
        cmocka_unit_test(spare_rounds_come_in_pairs_while_there_is_time),
        cmocka_unit_test(resets_count_in_neither_real_nor_cpu_time),
        cmocka_unit_test(a_long_pass_runs_once_and_sleep_is_not_cpu_time),
        cmocka_unit_test(counters_see_passes_and_not_resets),
        cmocka_unit_test(a_region_claims_only_the_huge_pages_that_it_got),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
