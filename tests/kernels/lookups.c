/* Every snapshot and clog kernel against the plain rules, on arrays of every length from 0 to 300 and more.
 */
#include <stdlib.h>

#include "clog/kernel.h"
#include "random_world.h"
#include "snapshot/kernel.h"
#include "unit.h"

#define SEEDS 301u
#define LONG_COUNT 700u
#define TESTED_BYTES_MAX (1u << 23)

struct batch {
    struct guarded xid_memory, answer_memory;
    uint32_t *xids;
    uint8_t *answers;
    uint8_t expected[LONG_COUNT];
    size_t count;
};

/* Some batches hold neighbouring XIDs, as pages do. */
static void batch_make(struct batch *batch, struct world *world, size_t count)
{
    const bool neighbours = rng_chance(&world->rng, PERCENT(30));

    batch->count = count;
    batch->xids = guarded_alloc(&batch->xid_memory, count * sizeof *batch->xids);
    batch->answers = guarded_alloc(&batch->answer_memory, count);
    for (size_t i = 0; i < count; i++)
        batch->xids[i] =
            neighbours && i % 50 != 0 ? batch->xids[i - 1] + rng_below(&world->rng, 3) : world_xid(world);
}

static void batch_free(struct batch *batch)
{
    guarded_free(&batch->xid_memory);
    guarded_free(&batch->answer_memory);
}

static void expect_answers(struct batch *batch, const char *kernel, unsigned seed)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->answers[i] != batch->expected[i])
            fail_msg("%s, seed %u: XID %u at %zu of %zu gave %u, not %u", kernel, seed, batch->xids[i], i,
                     batch->count, batch->answers[i], batch->expected[i]);
    memset(batch->answers, 0xEE, batch->count);
}

static size_t check_snapshot_kernels(struct world *world, struct batch *batch, unsigned seed)
{
    const struct snapshot_request request = {&world->snapshot, &world->logs,    (uint64_t)1 << seed % 23,
                                             seed % 3 == 0,    &world->backend, NULL};
    size_t checked = 0;

    for (size_t k = 0; k < snapshot_kernel_count; k++) {
        const struct snapshot_kernel *kernel = snapshot_kernels[k];
        struct prepared_snapshot prepared;
        struct guarded guarded;

        if (!is_testable(kernel->id) || kernel->bytes(&request) > TESTED_BYTES_MAX)
            continue;
        const size_t bytes = round_up(kernel->bytes(&request), 64);

        kernel->prepare(&prepared, &request, memset(guarded_alloc(&guarded, bytes), 0xA5, bytes));
        prepared.lookup(&prepared, batch->xids, batch->count, batch->answers);
        expect_answers(batch, kernel->id.name, seed);
        for (size_t i = 0; i < batch->count; i++)
            batch->answers[i] = prepared.lookup_one(&prepared, batch->xids[i]);
        expect_answers(batch, kernel->id.name, seed);
        guarded_free(&guarded);
        checked++;
    }
    return checked;
}

UNIT_TEST(snapshot_kernels_agree_with_the_rule)
{
    size_t seen[ANSWER_FAULT + 1] = {0};

    for (unsigned seed = 0; seed < SEEDS + 20; seed++) {
        struct world world;
        struct batch batch;

        world_make(&world, world_spec_for(seed), seed);
        batch_make(&batch, &world, seed < SEEDS ? seed : LONG_COUNT - seed % 64);
        for (size_t i = 0; i < batch.count; i++) {
            struct fault fault = {0};

            batch.expected[i] =
                lookup_answer(reader_sees_running(&world.reader, batch.xids[i], &fault), &fault);
            seen[batch.expected[i]]++;
        }
        assert_true(check_snapshot_kernels(&world, &batch, seed) >= 9);
        batch_free(&batch);
        world_free(&world);
    }
    assert_true(seen[ANSWER_NO] > 1000 && seen[ANSWER_YES] > 1000 && seen[ANSWER_FAULT] > 10);
}

UNIT_TEST(auto_stays_small_whatever_the_window)
{
    const uint32_t xip[] = {1000, 2000};
    const struct xact_logs logs = {.current = true};

    for (uint32_t window = 2048; window <= 1u << 30; window *= 2) {
        for (int overflowed = 0; overflowed <= 1; overflowed++) {
            const struct snapshot snapshot = {1000, 1000 + 2 * window - 1, xip, 2, .overflowed = overflowed};
            const struct snapshot_request request = {
                .snapshot = &snapshot, .logs = &logs, .expected_lookups = UINT64_MAX};

            assert_true(snapshot_auto.bytes(&request) <= (overflowed ? 17u << 20 : 4u << 20));
        }
    }
}

static void check_clog_kernels(struct world *world, struct batch *batch, unsigned seed)
{
    const struct clog_reader reader = {&world->logs, world->snapshot.xmin, &world->backend};

    for (size_t i = 0; i < batch->count; i++) {
        struct fault fault = {0};

        batch->expected[i] =
            lookup_answer(reader_sees_committed(&world->reader, batch->xids[i], &fault), &fault);
    }
    for (size_t k = 0; k < clog_kernel_count; k++) {
        const struct clog_kernel *kernel = clog_kernels[k];

        if (!is_testable(kernel->id))
            continue;
        kernel->read(&reader, batch->xids, batch->count, batch->answers);
        expect_answers(batch, kernel->id.name, seed);
        for (size_t i = 0; i < batch->count; i++)
            batch->answers[i] = kernel->read_one(&reader, batch->xids[i]);
        expect_answers(batch, kernel->id.name, seed);
    }
}

UNIT_TEST(clog_kernels_agree_with_the_rule)
{
    for (unsigned seed = 0; seed < SEEDS + 20; seed++) {
        struct world world;
        struct batch batch;

        world_make(&world, world_spec_for(seed), seed);
        batch_make(&batch, &world, seed < SEEDS ? seed : LONG_COUNT - seed % 64);
        if (seed % 50 == 49)
            world.logs.clog = (struct clog){0};
        check_clog_kernels(&world, &batch, seed);

        /* A vector with any odd XID in it goes to the scalar path, so try again with none. */
        for (size_t i = 0; i < batch.count && world.logs.clog.page_count > 0; i++)
            while (!xid_is_normal(batch.xids[i]) || !clog_holds(&world.logs.clog, batch.xids[i]) ||
                   clog_status(&world.logs.clog, batch.xids[i]) % 3 == 0)
                batch.xids[i] =
                    clog_holds(&world.logs.clog, batch.xids[i]) ? batch.xids[i] + 1 : world_xid(&world);
        check_clog_kernels(&world, &batch, seed);
        batch_free(&batch);
        world_free(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshot_kernels_agree_with_the_rule),
        cmocka_unit_test(auto_stays_small_whatever_the_window),
        cmocka_unit_test(clog_kernels_agree_with_the_rule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
