#include "unit.h"

#include <jemalloc/jemalloc.h>

#include "measure/clock.h"
#include "measure/core_latency.h"
#include "measure/pinned_pool.h"
#include "measure/placement.h"
#include "measure/timer.h"

#define THREADS 8

static hwloc_topology_t topology;
static hwloc_bitmap_t allowed;
static struct placement placement;
static struct error err;

static int survey(MAYBE_UNUSED void **state)
{
    topology = topology_load(&err);
    allowed = hwloc_bitmap_alloc();
    return topology == NULL || !affinity_read(allowed, &err) ||
           !placement_choose(&placement, topology, allowed, NULL, &err);
}

static int forget(MAYBE_UNUSED void **state)
{
    placement_free(&placement);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
    return 0;
}

struct thread_place {
    hwloc_bitmap_t mask;
    unsigned arena;
    unsigned jobs;
};

static void look_around(void *context, unsigned thread)
{
    struct thread_place *own = (struct thread_place *)context + thread;
    size_t size = sizeof own->arena;
    struct error ignored;

    affinity_read(own->mask, &ignored);
    mallctl("thread.arena", &own->arena, &size, NULL, 0);
    own->jobs++;
}

UNIT_TEST(threads_are_pinned_and_have_their_own_arenas)
{
    struct thread_place threads[THREADS] = {0}, after = {.mask = hwloc_bitmap_alloc()};
    struct thread_pool *pool = pinned_pool_open(topology, placement.cpus, placement.count, THREADS, &err);

    assert_non_null(pool);
    assert_int_equal(pool->oversubscribed, placement.count < THREADS);
    for (unsigned i = 0; i < THREADS; i++)
        threads[i].mask = hwloc_bitmap_alloc();
    for (unsigned job = 0; job < 20; job++)
        pool->run(pool, look_around, threads);
    for (unsigned i = 0; i < THREADS; i++) {
        assert_int_equal(threads[i].jobs, 20);
        assert_int_equal(hwloc_bitmap_weight(threads[i].mask), 1);
        assert_int_equal(hwloc_bitmap_first(threads[i].mask), placement.cpus[i % placement.count]);
        for (unsigned j = 0; j < i; j++)
            assert_int_not_equal(threads[i].arena, threads[j].arena);
        hwloc_bitmap_free(threads[i].mask);
    }
    pinned_pool_close(pool);
    look_around(&after, 0);
    assert_true(hwloc_bitmap_isequal(after.mask, allowed));
    assert_int_not_equal(after.arena, threads[0].arena);
    hwloc_bitmap_free(after.mask);
}

UNIT_TEST(a_cpu_that_cannot_be_had_is_an_error)
{
    const unsigned cpus[] = {placement.cpus[0], LINUX_CPUS_MAX - 1};

    assert_null(pinned_pool_open(topology, cpus, 2, 2, &err));
    assert_string_equal(err.message, "cannot pin a thread to CPU 8191: it is offline or not allowed here");
}

/* An operation takes a microsecond of its CPU. */
static uint64_t busy_pass(MAYBE_UNUSED void *context, MAYBE_UNUSED unsigned thread,
                          MAYBE_UNUSED unsigned batch)
{
    for (const uint64_t start = clock_thread_ns(); clock_thread_ns() - start < 20000;)
        continue;
    return 20;
}

UNIT_TEST(eight_threads_on_one_cpu_are_no_faster_than_one)
{
    struct thread_pool *pool = pinned_pool_open(topology, placement.cpus, 1, THREADS, &err);
    struct sample sample = {0};

    assert_non_null(pool);
    passes_time(pool, &(struct timed_job){.pass = busy_pass}, 200000, &sample);
    assert_true(sample.iterations >= 20 * THREADS);
    assert_true(sample.items_per_second > 0 && sample.items_per_second < 2e6);
    pinned_pool_close(pool);
}

UNIT_TEST(a_line_crosses_between_two_threads_while_a_third_stands_by)
{
    struct sample sample = {0};

    if (placement.count < 2)
        skip();
    struct thread_pool *pool = pinned_pool_open(topology, placement.cpus, placement.count, 3, &err);

    assert_non_null(pool);
    core_latency_time(pool, 1, 100000, &sample);
    assert_true(sample.iterations > 0 && sample.iterations % 2 == 0 && sample.real_ns > 1);
    pinned_pool_close(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_pinned_and_have_their_own_arenas),
        cmocka_unit_test(a_cpu_that_cannot_be_had_is_an_error),
        cmocka_unit_test(eight_threads_on_one_cpu_are_no_faster_than_one),
        cmocka_unit_test(a_line_crosses_between_two_threads_while_a_third_stands_by),
    };

    return cmocka_run_group_tests(tests, survey, forget);
}
