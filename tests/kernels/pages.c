/*
 * Every page, vacuum and hint kernel against the plain rules: answers, faults and the page's bytes
 * afterwards. Each page ends at a guard page, and its first tuple ends the page.
 */
#include "hint/kernel.h"
#include "page/check.h"
#include "page/host.h"
#include "random_world.h"
#include "unit.h"
#include "vacuum/kernel.h"
#include "workloads/page_builder.h"

#define INFOMASKS 65536u

/* Every kernel but the limits writes the same shape of answer. */
struct outcome_record {
    int count;
    struct fault fault;
    union {
        uint16_t lines[PAGE_LINES_ROOM];
        uint8_t classes[PAGE_LINES_ROOM];
    };
};

struct trial {
    struct world world;
    unsigned seed;
    uint32_t xmin_step; /* a neighbour's xmin is later by less than this */
    struct guarded page_memory, scan_memory;
    uint8_t *page;
    uint8_t original[PAGE_BYTES];
    struct scan scan;
    struct vacuum_cutoffs cutoffs;
    size_t answered, faulted, decided_for_host;
};

static void trial_begin(struct trial *trial, struct world_spec spec, unsigned seed)
{
    world_make(&trial->world, spec, seed);
    trial->seed = seed;
    trial->page = guarded_alloc(&trial->page_memory, PAGE_BYTES);

    const struct scan_request request = {trial->world.reader, seed % 3 == 0 ? 0 : 1u << seed % 17,
                                         &trial->world.backend, NULL};
    const size_t bytes = round_up(scan_by_subtrans.bytes(&request), 64);
    const uint32_t horizon = spec.xmin - rng_below(&trial->world.rng, WORLD_REACH / 2);

    scan_by_subtrans.prepare(&trial->scan, &request,
                             memset(guarded_alloc(&trial->scan_memory, bytes), 0xA5, bytes));
    trial->cutoffs.horizon = xid_next(horizon);
    trial->cutoffs.freeze_limit = xid_next(horizon - 5000);
}

static void trial_end(struct trial *trial)
{
    guarded_free(&trial->page_memory);
    guarded_free(&trial->scan_memory);
    world_free(&trial->world);
}

static void expect_same(const struct trial *trial, const char *family, struct kernel_id id,
                        const struct outcome_record *got, const struct outcome_record *want,
                        size_t answer_bytes)
{
    if (got->count != want->count || got->fault.kind != want->fault.kind || got->fault.id != want->fault.id ||
        got->fault.line != want->fault.line ||
        (want->count > 0 && memcmp(got->lines, want->lines, (size_t)want->count * answer_bytes) != 0))
        fail_msg("%s kernel %s, seed %u: %d answers and fault %d at line %u, against %d and %d at %u", family,
                 id.name, trial->seed, got->count, got->fault.kind, got->fault.line, want->count,
                 want->fault.kind, want->fault.line);
}

static void check_page_kernels(struct trial *trial)
{
    struct outcome_record want = {0};
    uint8_t hinted[PAGE_BYTES];

    memcpy(hinted, trial->original, PAGE_BYTES);
    want.count = page_visible_lines(&trial->world.reader, hinted, want.lines, &want.fault);
    trial->answered += want.count >= 0;
    trial->faulted += want.count < 0;
    for (size_t k = 0; k < page_kernel_count; k++) {
        struct outcome_record got = {0};

        if (!is_testable(page_kernels[k]->id))
            continue;
        memcpy(trial->page, trial->original, PAGE_BYTES);
        got.count = page_scan(page_kernels[k], &trial->scan, trial->page, k % 2 ? hinted : NULL, got.lines,
                              &got.fault);
        expect_same(trial, "page", page_kernels[k]->id, &got, &want, sizeof(uint16_t));
        if (want.count >= 0 && memcmp(trial->page, hinted, PAGE_BYTES) != 0)
            fail_msg("page kernel %s, seed %u: wrong hints", page_kernels[k]->id.name, trial->seed);
    }
}

/* A host that keeps clog to itself, as a server does. */
static enum xact_status read_hosted_status(void *clog, uint32_t xid)
{
    assert_true(xid_is_normal(xid));
    return clog_holds(clog, xid) ? clog_status(clog, xid) : XACT_UNRECORDED;
}

/* Whatever a kernel decides must be the plain rule's verdict, and it may not rest on an absent status. */
static size_t expect_sound_answer(const struct trial *trial, const struct page_kernel *kernel,
                                  const struct scan *scan)
{
    uint16_t visible[PAGE_LINES_ROOM];
    struct page_answer answer = {.visible = visible};
    struct xact_logs logs = trial->world.logs;
    struct reader reader = trial->world.reader;
    size_t seen = 0, undecided = 0, hinted = 0, decided = 0;

    logs.complete = scan->reader.logs->complete;
    reader.logs = &logs;
    kernel->judge(scan, memcpy(trial->page, trial->original, PAGE_BYTES), NULL, &answer);
    assert_memory_equal(trial->page, trial->original, PAGE_BYTES);
    for (unsigned line = 1; line <= page_line_count(trial->page); line++) {
        const uint8_t *tuple = page_tuple(trial->page, line);
        struct fault fault = {0};

        if (undecided < answer.undecided_count && answer.undecided[undecided] == line) {
            assert_non_null(tuple);
            undecided++;
        } else if (tuple != NULL) {
            const struct verdict verdict = page_skips_tests(trial->page, reader.snapshot)
                                               ? (struct verdict){.visible = true}
                                               : tuple_judge(&reader, tuple, &fault);

            assert_true(fault.kind == FAULT_NONE && !verdict.presumed);
            if (verdict.visible)
                assert_int_equal(visible[seen++], line);
            if (verdict.new_hints != 0) {
                assert_int_equal(answer.hints[hinted].offset, tuple - trial->page);
                assert_int_equal(answer.hints[hinted++].bits, verdict.new_hints);
            }
            decided++;
        }
    }
    assert_true(seen == answer.visible_count && undecided == answer.undecided_count &&
                hinted == answer.hint_count);
    return decided;
}

static void check_answers_alone(struct trial *trial)
{
    const struct xact_logs no_logs = {0};
    struct scan_request request = {trial->world.reader, 10000, &trial->world.logs.clog, read_hosted_status};
    struct guarded memory;
    struct scan hosted;

    request.reader.logs = &no_logs;
    const size_t bytes = round_up(scan_by_subtrans.bytes(&request), 64);

    scan_by_subtrans.prepare(&hosted, &request, guarded_alloc(&memory, bytes));
    for (size_t k = 0; k < page_kernel_count; k++) {
        if (!is_testable(page_kernels[k]->id))
            continue;
        expect_sound_answer(trial, page_kernels[k], &trial->scan);
        if (strcmp(kernel_algorithm(page_kernels[k]->id), "masked") == 0)
            trial->decided_for_host += expect_sound_answer(trial, page_kernels[k], &hosted);
    }
    guarded_free(&memory);
}

static void check_read_only_kernels(struct trial *trial)
{
    struct outcome_record want = {0};

    memcpy(trial->page, trial->original, PAGE_BYTES);
    want.count =
        page_vacuum_answers(&trial->world.reader, trial->cutoffs, trial->page, want.classes, &want.fault);
    for (size_t k = 0; k < vacuum_kernel_count; k++) {
        struct outcome_record got = {0};

        if (!is_testable(vacuum_kernels[k]->id))
            continue;
        got.count =
            vacuum_kernels[k]->classify(&trial->scan, trial->cutoffs, trial->page, got.classes, &got.fault);
        expect_same(trial, "vacuum", vacuum_kernels[k]->id, &got, &want, 1);
    }
    want = (struct outcome_record){0};
    want.count = (int)hint_kernels[0]->test_page(trial->page, want.classes);
    for (size_t k = 1; k < hint_kernel_count; k++) {
        struct outcome_record got = {0};

        if (!is_testable(hint_kernels[k]->id))
            continue;
        got.count = (int)hint_kernels[k]->test_page(trial->page, got.classes);
        expect_same(trial, "hint", hint_kernels[k]->id, &got, &want, 1);
    }
    assert_memory_equal(trial->page, trial->original, PAGE_BYTES);
}

static void check_kernels(struct trial *trial)
{
    struct error err;

    assert_true(page_check(trial->original, &err) && page_check_quickly(trial->original, &err));
    check_answers_alone(trial);
    check_page_kernels(trial);
    check_read_only_kernels(trial);
}

static bool faults(struct trial *trial, const uint8_t *tuple)
{
    struct fault fault = {0};

    tuple_judge(&trial->world.reader, tuple, &fault);
    tuple_vacuum_answer(&trial->world.reader, trial->cutoffs, tuple, &fault);
    return fault.kind != FAULT_NONE;
}

/* One fault ends a page, so XIDs are drawn again until the logs can answer, unless a fault is wanted. */
static void fill_tuple(struct trial *trial, uint8_t *tuple, unsigned infomask, const uint8_t *neighbour,
                       bool may_fault)
{
    struct world *world = &trial->world;

    tuple_set_infomask(tuple, infomask);
    for (unsigned attempt = 0; attempt == 0 || (!may_fault && faults(trial, tuple)); attempt++) {
        const bool follows = neighbour != NULL && attempt == 0;
        const uint32_t xmax = follows ? tuple_xmax(neighbour) : world_xid(world);

        store_u32(tuple + TUPLE_XMIN_AT,
                  follows ? tuple_xmin(neighbour) + rng_below(&world->rng, trial->xmin_step)
                          : world_xid(world));
        store_u32(tuple + TUPLE_XMAX_AT, infomask & HEAP_XMAX_IS_MULTI ? 1 + xmax % WORLD_MULTIS : xmax);
        store_u32(tuple + TUPLE_COMMAND_AT,
                  infomask & HEAP_MOVED ? world_xid(world) : rng_below(&world->rng, 4));
    }
}

UNIT_TEST(every_infomask_is_judged_alike)
{
    static struct trial trial;

    for (unsigned pass = 0; pass < 3; pass++) {
        /* An odd multiplier visits every infomask once, mixing the kinds on each page. */
        for (unsigned done = 0, seed = pass * 1000; done < INFOMASKS; seed++) {
            trial_begin(&trial, world_spec_for(seed), seed);
            for (unsigned page = 0; page < 8; page++) {
                page_init(trial.original);
                for (uint8_t *tuple; (tuple = page_append(trial.original, TUPLE_MIN_BYTES)) != NULL; done++)
                    fill_tuple(&trial, tuple, done * (pass == 0 ? 1 : 40503) % INFOMASKS, NULL, false);
                check_kernels(&trial);
            }
            trial_end(&trial);
        }
    }
    assert_int_equal(trial.faulted, 0);
}

/* Vector code branches on what a whole vector holds, so a page draws on only a few kinds of tuple. */
static void build_usual_page(struct trial *trial, unsigned count)
{
    static const uint16_t usual[] = {0x0900, 0x0900, 0x0B00, 0x0800, 0x0800, 0x0A00, 0x0500, 0x0100,
                                     0x0000, 0x0700, 0x0190, 0x1140, 0x11D0, 0x0140, 0x0400, 0x0300};
    struct rng *rng = &trial->world.rng;
    const uint16_t kinds[] = {usual[rng_below(rng, 16)], usual[rng_below(rng, 16)],
                              usual[rng_below(rng, 16)]};
    const uint32_t kind_count = 1 + rng_below(rng, COUNT_OF(kinds));
    const uint32_t widest = count == 0 ? 0 : (PAGE_BYTES - PAGE_HEADER_BYTES - 4 * count) / count / 8 * 8;
    const uint32_t width =
        TUPLE_MIN_BYTES + rng_below(rng, (uint32_t)min_u64(widest - TUPLE_MIN_BYTES + 1,
                                                           rng_chance(rng, PERCENT(70)) ? 48 : 8192));
    const bool neighbours = rng_chance(rng, PERCENT(60)), may_fault = rng_chance(rng, PERCENT(10));
    const bool varied = rng_chance(rng, PERCENT(40));
    const unsigned run = rng_chance(rng, PERCENT(50)) ? 40 : PAGE_LINES_ROOM;
    uint8_t *tuple = NULL;

    trial->xmin_step = 1 + rng_below(rng, 3);
    page_init(trial->original);
    for (unsigned line = 1; line <= count; line++) {
        const uint8_t *previous = neighbours && line % run != 0 ? tuple : NULL;

        tuple = page_append(trial->original,
                            !varied     ? width
                            : line == 1 ? TUPLE_MIN_BYTES
                                        : TUPLE_MIN_BYTES + rng_below(rng, width - TUPLE_MIN_BYTES + 1));
        assert_non_null(tuple);
        fill_tuple(trial, tuple, kinds[rng_below(rng, kind_count)], previous, may_fault);
    }
}

/* As pruning does: some lines lose their tuples, and the rest are no longer in order. */
static void disturb_lines(struct trial *trial, unsigned count)
{
    struct rng *rng = &trial->world.rng;
    uint32_t pointers[PAGE_LINES_MAX];

    for (unsigned i = 0; i < count; i++) {
        const uint32_t others[] = {0, line_pointer(1 + rng_below(rng, count), LP_REDIRECT, 0),
                                   line_pointer(LINE_OFFSET_MASK, LP_DEAD, 0)};

        pointers[i] =
            rng_chance(rng, PERCENT(15)) ? others[rng_below(rng, 3)] : page_line(trial->original, i + 1);
    }
    if (rng_chance(rng, PERCENT(50)))
        rng_shuffle(rng, pointers, count);
    memcpy(trial->original + PAGE_HEADER_BYTES, pointers, count * sizeof *pointers);
}

UNIT_TEST(pages_of_every_length_are_judged_alike)
{
    static struct trial trial;

    for (unsigned count = 0; count <= PAGE_LINES_MAX; count++) {
        trial_begin(&trial, world_spec_for(count), count);
        for (unsigned page = 0; page < 12; page++) {
            build_usual_page(&trial, page < 8 ? count : rng_below(&trial.world.rng, PAGE_LINES_MAX + 1));
            if (page % 3 == 2)
                disturb_lines(&trial, page_line_count(trial.original));
            if (page % 6 == 5)
                store_u16(trial.original + PAGE_FLAGS_AT, PD_ALL_VISIBLE);
            check_kernels(&trial);
        }
        memset(trial.original, 0, PAGE_BYTES);
        check_kernels(&trial);
        trial_end(&trial);
    }
    assert_true(trial.answered > 3000 && trial.faulted > 20 && trial.decided_for_host > 200000);
}

/* The page ends at a guard page, and the answer at another. */
UNIT_TEST(damaged_pages_stay_within_bounds_and_fail_the_check)
{
    static struct trial trial;
    struct guarded answer_memory;
    uint16_t *lines = guarded_alloc(&answer_memory, PAGE_LINES_ROOM * sizeof *lines);
    size_t refused = 0, passed = 0;

    for (unsigned seed = 0; seed < 60; seed++) {
        trial_begin(&trial, world_spec_for(seed), seed);
        for (unsigned page = 0; page < 60; page++) {
            struct rng *rng = &trial.world.rng;
            struct error plain = {0}, quick = {0};

            build_usual_page(&trial, 1 + rng_below(rng, PAGE_LINES_MAX));
            if (page % 2 == 0)
                disturb_lines(&trial, page_line_count(trial.original));

            const uint32_t lower = load_u16(trial.original + PAGE_LOWER_AT);
            const uint32_t reach = page % 5 == 0 ? PAGE_BYTES : lower;

            if (page % 10 == 1)
                store_u16(trial.original + PAGE_LOWER_AT, (uint16_t)(UINT16_MAX >> rng_below(rng, 6)));
            else
                trial.original[rng_below(rng, reach)] ^= (uint8_t)(1u << rng_below(rng, 8));
            memcpy(trial.page, trial.original, PAGE_BYTES);

            const bool sound = page_check(trial.page, &plain);

            assert_int_equal(page_check_quickly(trial.page, &quick), sound);
            assert_string_equal(quick.message, plain.message);
            refused += !sound;
            passed += sound;
            for (size_t k = 0; k < page_kernel_count; k++)
                if (is_testable(page_kernels[k]->id))
                    assert_in_range(page_scan(page_kernels[k], &trial.scan,
                                              memcpy(trial.page, trial.original, PAGE_BYTES), NULL, lines,
                                              &(struct fault){0}) +
                                        1,
                                    0, PAGE_LINES_MAX + 1);
        }
        trial_end(&trial);
    }
    guarded_free(&answer_memory);
    assert_true(refused > 1000 && passed > 300);
}

/* Every kernel gives the same answers, so only this would notice `auto` falling back on a slow one. */
UNIT_TEST(auto_chooses_the_widest_vectors)
{
#if defined(__x86_64__)
    const enum isa widest = __builtin_cpu_supports("avx512bw") ? ISA_AVX512
                            : __builtin_cpu_supports("avx2")   ? ISA_AVX2
                                                               : ISA_SCALAR;
#else
    const enum isa widest = isa_available(ISA_SVE) && isa_preferred() == ISA_SVE ? ISA_SVE : ISA_NEON;
#endif
    static struct trial trial;
    uint16_t visible[PAGE_LINES_ROOM];
    struct page_answer answer = {.visible = visible};

    assert_int_equal(page_widest_vectors()->id.isa, widest);
    for (unsigned lines = 16; lines <= PAGE_LINES_MAX; lines++)
        assert_ptr_equal(page_auto_choice(lines),
                         widest == ISA_SCALAR ? &page_fast_path : page_widest_vectors());

    /* The scalar kernels decide the reader's own tuples, and the vector ones leave them to the host. */
    trial_begin(&trial, (struct world_spec){.xmin = 1000, .window = 100, .has_own = true}, 1);
    page_init(trial.page);
    for (unsigned line = 1; line <= 40; line++) {
        uint8_t *tuple = page_append(trial.page, 32);

        store_u32(tuple + TUPLE_XMIN_AT, trial.world.own_xids[0]);
        tuple_set_infomask(tuple, HEAP_XMAX_INVALID);
    }
    page_auto.judge(&trial.scan, trial.page, NULL, &answer);
    assert_int_equal(answer.undecided_count, widest == ISA_SCALAR ? 0 : 40);
    trial_end(&trial);
}

UNIT_TEST(packed_infomasks_are_classed_alike)
{
    struct guarded in, out;
    uint16_t *infomask_end = (uint16_t *)guarded_alloc(&in, 300 * sizeof(uint16_t)) + 300;
    uint8_t *class_end = (uint8_t *)guarded_alloc(&out, 300) + 300;

    for (unsigned next = 0, count = 0; next < 2 * INFOMASKS; count = (count + 1) % 301) {
        uint16_t *infomasks = infomask_end - count;
        uint8_t *classes = class_end - count;

        for (unsigned i = 0; i < count; i++)
            infomasks[i] = (uint16_t)(next++ * 40503);
        for (size_t k = 0; k < hint_kernel_count; k++) {
            if (!is_testable(hint_kernels[k]->id))
                continue;
            hint_kernels[k]->test_packed(infomasks, count, memset(classes, 0xEE, count));
            for (unsigned i = 0; i < count; i++)
                assert_int_equal(classes[i], hint_class_of(infomasks[i]));
        }
    }
    guarded_free(&in);
    guarded_free(&out);
}

UNIT_TEST(hint_classes_read_as_the_bits_say)
{
    assert_int_equal(hint_class_of(0x0802), HINT_UNSETTLED);
    assert_int_equal(hint_class_of(0x0902), HINT_LIVE);
    assert_int_equal(hint_class_of(0x0B02), HINT_LIVE);
    assert_int_equal(hint_class_of(0x0A02), HINT_ABORTED);
    assert_int_equal(hint_class_of(0x0502), HINT_DELETED);
    assert_int_equal(hint_class_of(0x0190), HINT_LIVE);
    assert_int_equal(hint_class_of(0x2100), HINT_UNSETTLED);
    assert_int_equal(hint_class_of(0x1140), HINT_UNSETTLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_infomask_is_judged_alike),
        cmocka_unit_test(pages_of_every_length_are_judged_alike),
        cmocka_unit_test(damaged_pages_stay_within_bounds_and_fail_the_check),
        cmocka_unit_test(auto_chooses_the_widest_vectors),
        cmocka_unit_test(packed_infomasks_are_classed_alike),
        cmocka_unit_test(hint_classes_read_as_the_bits_say),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
