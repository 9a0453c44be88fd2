/*
 * Snapshot and page kernels under overflowed snapshots, on histories that a server could write and whose
 * listed transactions go on ending. No such ending changes what the snapshot sees, so the reference answers
 * once, at the start.
 */
#include <pthread.h>
#include <sched.h>

#include "page/host.h"
#include "random_world.h"
#include "snapshot/rivals.h"
#include "unit.h"
#include "workloads/page_builder.h"

#define SEEDS 24u
#define WINDOW 2500u
#define MARGIN 40u /* XIDs on each side of the window */
#define SPAN (WINDOW + 2 * MARGIN)
#define LISTED_MAX 8u
#define NOBODY UINT32_MAX
#define PAGES 6u
#define ROWS 200u /* on a page, and XIDs in a batch */
#define SEGMENT_XIDS (SUBTRANS_XIDS_PER_PAGE * SLRU_PAGES_PER_SEGMENT)
#define RING_SEGMENTS 65536u
#define STEPS_TO_END 3u

/* When the listed transactions end. */
enum timing {
    BEFORE_PREPARATION,
    BETWEEN_CALLS,
    WITHIN_CALLS, /* whenever the kernel asks its host for a status */
    AFTER_SCAN,
    ON_ANOTHER_THREAD,
    HINTS_ONLY, /* before the scan, but clog is a copy from before that */
};

/* How a kernel gets at clog. */
enum access {
    FLAT = 1,
    THROUGH_HOST = 2,
};

/* XIDs are given by index, from MARGIN before xmin. */
struct history {
    struct rng rng;
    uint32_t first_xid;
    struct snapshot snapshot;
    struct xact_logs logs;
    uint32_t listed[SPAN];
    uint32_t top[SPAN];
    bool rolled_back[SPAN];
    uint32_t open[LISTED_MAX]; /* in the order that they will end */
    uint32_t open_count;
    uint32_t steps_taken;
    _Atomic uint8_t statuses[SPAN];
    _Alignas(64) uint8_t clog[2 * SLRU_PAGE_BYTES];
    uint8_t subtrans[2 * SLRU_SEGMENT_BYTES];
    uint8_t pages[PAGES][PAGE_BYTES];
    uint32_t xids[PAGES][ROWS];

    enum timing timing;
    enum access access;
    pthread_t ender;
    atomic_uint calls;
};

static struct slru_segment segments[RING_SEGMENTS];
static struct history the_history;

/* A server's clog is written by other processes, which ThreadSanitizer does not see either. */
static NEVER_INLINE __attribute__((no_sanitize("thread"))) void store_unseen(volatile uint8_t *to,
                                                                             uint8_t byte)
{
    *to = byte;
}

static void set_status(struct history *history, uint32_t index, enum xact_status status)
{
    const uint32_t place = history->first_xid + index - history->logs.clog.first_xid;
    uint8_t byte = history->clog[place / 4];

    clog_record(&byte, 0, place % 4, status);
    /* An exchange keeps each store after those before it. */
    atomic_exchange(&history->statuses[index], (uint8_t)status);
    store_unseen(&history->clog[place / 4], byte);
}

/* As on a server: the sub-XIDs are marked sub-committed, then the top-level XID ends, and then they do. */
static bool take_step(struct history *history)
{
    if (history->steps_taken == history->open_count * STEPS_TO_END)
        return false;
    const uint32_t top = history->open[history->steps_taken / STEPS_TO_END];
    const uint32_t step = history->steps_taken++ % STEPS_TO_END;
    const bool commits = (history->first_xid + top) % 5 != 0;

    for (uint32_t i = top; i < SPAN; i++)
        if (history->top[i] == top && !history->rolled_back[i] && (i == top) == (step == 1) &&
            (commits || step > 0))
            set_status(history, i, !commits ? XACT_ABORTED : step == 0 ? XACT_SUB_COMMITTED : XACT_COMMITTED);
    return true;
}

static void take_steps(struct history *history, uint32_t count)
{
    while (count-- > 0 && take_step(history))
        continue;
}

static enum xact_status read_status(void *context, uint32_t xid)
{
    struct history *history = context;

    if (history->timing == WITHIN_CALLS && history->calls > 0 && rng_chance(&history->rng, PERCENT(1)))
        take_steps(history, 1 + rng_below(&history->rng, 2 * STEPS_TO_END));
    assert_true(xid - history->first_xid < SPAN);
    return (enum xact_status)history->statuses[xid - history->first_xid];
}

/* An ancestor for a new sub-XID: one of the listed transactions, or any recent XID. */
static uint32_t draw_parent(struct history *history, uint32_t index)
{
    struct rng *rng = &history->rng;

    if (index <= MARGIN || rng_chance(rng, PERCENT(50)))
        return NOBODY;
    const uint32_t parent = rng_chance(rng, PERCENT(40)) ? history->open[rng_below(rng, history->open_count)]
                                                         : index - 1 - rng_below(rng, 10);

    return history->top[parent] == NOBODY ? NOBODY : parent;
}

static void begin_xid(struct history *history, uint32_t index, bool *runs)
{
    struct rng *rng = &history->rng;
    struct snapshot *snapshot = &history->snapshot;
    const uint32_t xid = history->first_xid + index, parent = draw_parent(history, index);
    size_t *listed = snapshot->in_recovery ? &snapshot->subxip_count : &snapshot->xip_count;

    if (parent == NOBODY) {
        history->top[index] = index;
        runs[index] = index == MARGIN || (index > MARGIN && index < MARGIN + WINDOW &&
                                          history->open_count < LISTED_MAX && rng_below(rng, 200) == 0);
        history->rolled_back[index] = !runs[index] && rng_chance(rng, PERCENT(10));
        if (runs[index]) {
            history->open[history->open_count++] = index;
            history->listed[(*listed)++] = xid;
        }
    } else {
        history->top[index] = history->top[parent];
        runs[index] = runs[parent];
        history->rolled_back[index] = history->rolled_back[parent] || rng_chance(rng, PERCENT(10));
        /* A standby lists a sub-XID until it learns of its parent, and may still list it just after. */
        const bool is_listed = snapshot->in_recovery && runs[index] && rng_chance(rng, PERCENT(5));

        if (is_listed)
            history->listed[(*listed)++] = xid;
        if (!is_listed || rng_chance(rng, PERCENT(50)))
            store_u32(history->subtrans + (size_t)(history->first_xid % SEGMENT_XIDS + index) * 4,
                      history->first_xid + (snapshot->in_recovery ? history->top[index] : parent));
    }
    if (history->rolled_back[index] || !runs[index])
        set_status(history, index, history->rolled_back[index] ? XACT_ABORTED : XACT_COMMITTED);
}

static uint32_t draw_xid(struct history *history)
{
    return xid_next(history->first_xid + rng_below(&history->rng, SPAN - 1));
}

static void write_page(struct history *history, uint8_t *page, uint32_t *xids)
{
    const bool one_writer = rng_chance(&history->rng, PERCENT(15));

    page_init(page);
    for (size_t row = 0; row < ROWS; row++) {
        uint8_t *tuple = page_append(page, 32);

        xids[row] = one_writer && row > 0 ? xids[0] : draw_xid(history);
        tuple_init(tuple, 32);
        store_u32(tuple + TUPLE_XMIN_AT, xids[row]);
        if (!one_writer && rng_chance(&history->rng, PERCENT(30)))
            tuple_set_xmax(tuple, draw_xid(history), 0);
    }
}

/* There is one history at a time. */
static struct history *history_make(unsigned seed, enum timing timing, enum access access)
{
    static const uint32_t starts[] = {1000, 2 * SEGMENT_XIDS - 700, 0x7FFFFC00, 0xFFFFFA00};
    struct history *history = memset(&the_history, 0, sizeof the_history);
    const uint32_t first = starts[seed % COUNT_OF(starts)];
    bool runs[SPAN];

    history->rng = (struct rng){mix_bits(seed)};
    history->timing = timing;
    history->access = access;
    history->first_xid = first;
    history->snapshot = (struct snapshot){.xmin = first + MARGIN,
                                          .xmax = first + MARGIN + WINDOW,
                                          .xip = history->listed,
                                          .subxip = history->listed,
                                          .overflowed = true,
                                          .in_recovery = seed % 3 == 0};
    history->logs = (struct xact_logs){.clog = {history->clog, first - first % CLOG_XIDS_PER_PAGE, 2, NULL},
                                       .subtrans = {segments, RING_SEGMENTS},
                                       .complete = true,
                                       .current = timing != HINTS_ONLY};
    for (size_t i = 0; i < 2; i++)
        segments[(first / SEGMENT_XIDS + i) % RING_SEGMENTS] =
            (struct slru_segment){history->subtrans + i * SLRU_SEGMENT_BYTES, SLRU_PAGES_PER_SEGMENT};
    for (uint32_t i = 0; i < SPAN; i++) {
        history->top[i] = NOBODY;
        if (xid_is_normal(first + i))
            begin_xid(history, i, runs);
    }
    rng_shuffle(&history->rng, history->open, history->open_count);
    for (size_t i = 0; i < PAGES; i++)
        write_page(history, history->pages[i], history->xids[i]);
    return history;
}

/* The logs that a kernel is given. */
static struct xact_logs logs_for_kernel(const struct history *history)
{
    struct xact_logs logs = history->logs;

    if (!(history->access & FLAT))
        logs.clog = (struct clog){0};
    return logs;
}

/* What a reader with a later snapshot leaves on some of a page's tuples. */
static void hint_commits(struct history *history, uint8_t *page)
{
    for (unsigned line = 1; line <= ROWS; line += 2) {
        uint8_t *tuple = page_edit_tuple(page, line);

        if (history->statuses[tuple_xmin(tuple) - history->first_xid] == XACT_COMMITTED)
            tuple_add_hints(tuple, HEAP_XMIN_COMMITTED);
        if (tuple_xmax(tuple) != XID_INVALID &&
            history->statuses[tuple_xmax(tuple) - history->first_xid] == XACT_COMMITTED)
            tuple_add_hints(tuple, HEAP_XMAX_COMMITTED);
    }
}

static void before_preparation(struct history *history)
{
    uint8_t older_clog[sizeof history->clog];

    if (history->timing == BEFORE_PREPARATION)
        take_steps(history, 1 + rng_below(&history->rng, history->open_count * STEPS_TO_END));
    if (history->timing == HINTS_ONLY) {
        /* Copied byte by byte, it has the sub-XIDs' commits but not their parents'. */
        memcpy(older_clog, history->clog, sizeof older_clog);
        take_steps(history, UINT32_MAX);
        for (uint32_t i = 0; i < SPAN; i += 2)
            if (history->top[i] != i)
                clog_record(older_clog, history->logs.clog.first_xid, history->first_xid + i,
                            (enum xact_status)history->statuses[i]);
        memcpy(history->clog, older_clog, sizeof older_clog);
    }
}

static void before_call(struct history *history)
{
    if (history->timing == BETWEEN_CALLS)
        take_steps(history, rng_below(&history->rng, 3 * STEPS_TO_END));
    history->calls++;
}

/* Spreads the steps over the scan's calls, so that they fall within them. */
static void *end_transactions(void *context)
{
    struct history *history = context;

    do {
        while (history->calls <= history->steps_taken / STEPS_TO_END)
            sched_yield();
    } while (take_step(history));
    return NULL;
}

struct tally {
    size_t scans, wrong;
    size_t bounds, lowered; /* scans that had a commit bound, and that saw it fall */
};

static void count_scan(struct tally *tally, const struct commit_bound *bound, uint32_t first_bound)
{
    tally->scans++;
    tally->bounds += bound != NULL;
    tally->lowered += bound != NULL && commit_bound_take(bound) < first_bound;
}

/* A second round comes after every listed transaction has ended. */
static unsigned rounds_for(const struct history *history)
{
    return history->timing == ON_ANOTHER_THREAD || history->timing == AFTER_SCAN ? 2 : 1;
}

static void begin_round(struct history *history, unsigned round)
{
    if (history->timing == AFTER_SCAN && round == 1)
        take_steps(history, UINT32_MAX);
    if (history->timing == ON_ANOTHER_THREAD && round == 0)
        assert_int_equal(pthread_create(&history->ender, NULL, end_transactions, history), 0);
    if (history->timing == ON_ANOTHER_THREAD && round == 1) {
        history->calls = UINT32_MAX / 2;
        assert_int_equal(pthread_join(history->ender, NULL), 0);
    }
}

static void check_lookups(struct history *history, const struct snapshot_kernel *kernel, bool singly,
                          struct tally *tally)
{
    const struct xact_logs logs = logs_for_kernel(history);
    const struct snapshot_request request = {&history->snapshot,
                                             &logs,
                                             (uint64_t)16 << rng_below(&history->rng, 8),
                                             singly,
                                             history,
                                             history->access & THROUGH_HOST ? read_status : NULL};
    const size_t bytes = round_up(kernel->bytes(&request), 64);
    struct prepared_snapshot prepared = {0};
    struct guarded memory;
    /* Lengths up to one that takes several stages. */
    const size_t length = singly ? ROWS : (size_t[]){3, 61, ROWS, 3 * ROWS}[rng_below(&history->rng, 4)];
    const uint32_t *xids = (const uint32_t *)history->xids;
    uint8_t wanted[PAGES * ROWS], answers[PAGES * ROWS];

    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        wanted[i] = snapshot_counts_running(&history->snapshot, &logs.subtrans, xids[i], &(struct fault){0});
    before_preparation(history);
    kernel->prepare(&prepared, &request, memset(guarded_alloc(&memory, bytes), 0xA5, bytes));
    /* `auto` may have made a bound, and then put another kernel's table in its place. */
    const struct commit_bound *bound = kernel == &snapshot_auto ? NULL : prepared.bound;
    const uint32_t first_bound = bound != NULL ? commit_bound_take(bound) : 0;

    assert_true(logs.current || prepared.bound == NULL);
    for (unsigned round = 0; round < rounds_for(history); round++) {
        begin_round(history, round);
        memset(answers, 0xEE, sizeof answers);
        for (size_t first = 0; first < COUNT_OF(wanted); first += length) {
            const size_t count = min_u64(length, COUNT_OF(wanted) - first);

            before_call(history);
            if (!singly)
                prepared.lookup(&prepared, xids + first, count, answers + first);
            for (size_t i = first; singly && i < first + count; i++)
                answers[i] = prepared.lookup_one(&prepared, xids[i]);
        }
        tally->wrong += memcmp(answers, wanted, sizeof wanted) != 0;
    }
    count_scan(tally, bound, first_bound);
    guarded_free(&memory);
}

/* Whether a kernel and its host find the reference's lines, and set its hints. */
static bool page_agrees(struct history *history, const struct page_kernel *kernel, const struct scan *scan,
                        const uint8_t *original, const uint16_t *wanted, int wanted_count)
{
    const struct reader reader = {.snapshot = &history->snapshot, .logs = &history->logs};
    _Alignas(64) uint8_t page[PAGE_BYTES], hinted[PAGE_BYTES];
    uint16_t lines[PAGE_LINES_ROOM], unused[PAGE_LINES_ROOM];
    struct page_answer answer = {.visible = lines};
    struct scan host = *scan;
    struct fault fault = {0};

    before_call(history);
    hint_commits(history, memcpy(page, original, PAGE_BYTES));
    kernel->judge(scan, page, NULL, &answer);
    host.reader = reader; /* the host has all of clog */
    assert_true(page_settle(&host, page, true, &answer, &fault));
    page_visible_lines(&reader, memcpy(hinted, page, PAGE_BYTES), unused, &fault);
    page_store_hints(page, &answer);
    return (int)answer.visible_count == wanted_count &&
           memcmp(lines, wanted, answer.visible_count * sizeof *lines) == 0 &&
           memcmp(page, hinted, PAGE_BYTES) == 0;
}

static void check_pages(struct history *history, const struct page_kernel *kernel, struct tally *tally)
{
    const struct reader reader = {.snapshot = &history->snapshot, .logs = &history->logs};
    const struct xact_logs logs = logs_for_kernel(history);
    const struct scan_request request = {{.snapshot = &history->snapshot, .logs = &logs},
                                         (uint64_t)16 << rng_below(&history->rng, 8),
                                         history,
                                         history->access & THROUGH_HOST ? read_status : NULL};
    const size_t bytes = round_up(kernel->setup->bytes(&request), 64);
    _Alignas(64) uint8_t page[PAGE_BYTES];
    uint16_t wanted[PAGES][PAGE_LINES_ROOM];
    int counts[PAGES];
    struct scan scan = {0};
    struct guarded memory;

    for (size_t i = 0; i < PAGES; i++)
        counts[i] = page_visible_lines(&reader, memcpy(page, history->pages[i], PAGE_BYTES), wanted[i],
                                       &(struct fault){0});
    before_preparation(history);
    kernel->setup->prepare(&scan, &request, memset(guarded_alloc(&memory, bytes), 0xA5, bytes));
    const uint32_t first_bound = scan.bound != NULL ? commit_bound_take(scan.bound) : 0;

    assert_true(logs.current || scan.bound == NULL);
    for (unsigned round = 0; round < rounds_for(history); round++) {
        begin_round(history, round);
        for (size_t i = 0; i < PAGES; i++)
            tally->wrong += !page_agrees(history, kernel, &scan, history->pages[i], wanted[i], counts[i]);
    }
    count_scan(tally, scan.bound, first_bound);
    guarded_free(&memory);
}

/* Kernels that can use a bound, or with all_kernels every one that needs no state of its own. */
static bool is_checked(struct kernel_id id, bool all_kernels)
{
    return is_testable(id) && id.role != ROLE_MODEL &&
           (all_kernels || id.role == ROLE_CHOICE || strcmp(kernel_algorithm(id), "clog-first") == 0);
}

static void expect_tally(const char *family, const struct tally *tally, enum timing timing,
                         enum access access)
{
    if (tally->wrong > 0)
        fail_msg("%s, access %d: %zu wrong answers in %zu scans", family, access, tally->wrong, tally->scans);
    assert_true(tally->scans >= SEEDS);
    assert_true(timing == HINTS_ONLY || tally->bounds >= SEEDS);
    assert_true(timing == HINTS_ONLY || timing == BEFORE_PREPARATION || tally->lowered >= SEEDS / 2);
}

static void check_snapshot_kernels(enum timing timing, enum access access)
{
    for (int singly = 0; singly <= 1; singly++) {
        struct tally tally = {0};

        for (size_t k = 0; k < snapshot_kernel_count; k++)
            for (unsigned seed = 0; seed < SEEDS && is_checked(snapshot_kernels[k]->id, timing == HINTS_ONLY);
                 seed++)
                if (snapshot_kernels[k]->bytes(
                        &(struct snapshot_request){.snapshot = &history_make(seed, timing, access)->snapshot,
                                                   .logs = &the_history.logs}) != SNAPSHOT_TOO_LARGE)
                    check_lookups(&the_history, snapshot_kernels[k], singly, &tally);
        expect_tally(singly ? "single lookups" : "batches", &tally, timing, access);
    }
}

static void check_page_kernels(enum timing timing, enum access access)
{
    struct tally tally = {0};

    for (size_t k = 0; k < page_kernel_count; k++)
        for (unsigned seed = 0; seed < SEEDS && is_checked(page_kernels[k]->id, timing == HINTS_ONLY); seed++)
            check_pages(history_make(seed, timing, access), page_kernels[k], &tally);
    expect_tally("pages", &tally, timing, access);
}

#define DEFINE_TESTS(name, timing, access, other_access)                                                     \
    UNIT_TEST(lookups_##name)                                                                                \
    {                                                                                                        \
        check_snapshot_kernels(timing, access);                                                              \
        if (other_access)                                                                                    \
            check_snapshot_kernels(timing, other_access);                                                    \
    }                                                                                                        \
    UNIT_TEST(pages_##name)                                                                                  \
    {                                                                                                        \
        check_page_kernels(timing, access);                                                                  \
        if (other_access)                                                                                    \
            check_page_kernels(timing, other_access);                                                        \
    }

DEFINE_TESTS(with_commits_before_preparation, BEFORE_PREPARATION, FLAT, THROUGH_HOST)
DEFINE_TESTS(with_commits_between_calls, BETWEEN_CALLS, FLAT, THROUGH_HOST)
DEFINE_TESTS(with_commits_within_calls, WITHIN_CALLS, FLAT | THROUGH_HOST, THROUGH_HOST)
DEFINE_TESTS(with_commits_after_the_scan, AFTER_SCAN, FLAT, THROUGH_HOST)
DEFINE_TESTS(with_commits_on_another_thread, ON_ANOTHER_THREAD, FLAT, THROUGH_HOST)
DEFINE_TESTS(with_logs_that_are_not_current, HINTS_ONLY, FLAT, 0)

/* Shows that those logs would mislead a bound, and so that the two tests on them can fail. */
UNIT_TEST(a_false_promise_of_current_logs_gives_wrong_answers)
{
    struct tally lookups = {0}, pages = {0};

    for (unsigned seed = 0; seed < 4; seed++) {
        history_make(seed, HINTS_ONLY, FLAT)->logs.current = true;
        check_lookups(&the_history, &snapshot_clog_first_scalar, false, &lookups);
        history_make(seed, HINTS_ONLY, FLAT)->logs.current = true;
        check_pages(&the_history, page_kernel_named("clog-first"), &pages);
    }
    assert_true(lookups.wrong > 0 && pages.wrong > 0);
}

/* With pg_subtrans gone, only a kernel that reads none of it can answer. */
UNIT_TEST(auto_needs_no_subtrans_for_committed_xids_while_the_listed_stay_open)
{
    struct history *history = history_make(1, AFTER_SCAN, FLAT);
    const struct snapshot_request request = {&history->snapshot, &history->logs, .expected_lookups = ROWS};
    const struct scan_request pages = {{.snapshot = &history->snapshot, .logs = &history->logs},
                                       .expected_tuples = ROWS};
    struct prepared_snapshot prepared;
    struct scan scan;
    struct guarded memory;
    uint8_t answers[ROWS];
    size_t settled = 0;

    page_auto.setup->prepare(&scan, &pages,
                             guarded_alloc(&memory, round_up(page_auto.setup->bytes(&pages), 64)));
    assert_non_null(scan.bound);
    guarded_free(&memory);

    history->logs.subtrans = (struct slru){0};
    snapshot_auto.prepare(&prepared, &request,
                          guarded_alloc(&memory, round_up(snapshot_auto.bytes(&request), 64)));
    prepared.lookup(&prepared, history->xids[1], ROWS, answers);
    for (size_t i = 0; i < ROWS; i++) {
        const uint32_t xid = history->xids[1][i];

        if (xid - history->snapshot.xmin < WINDOW) {
            const bool committed = history->statuses[xid - history->first_xid] == XACT_COMMITTED;

            assert_int_equal(answers[i], committed ? ANSWER_NO : ANSWER_FAULT);
            settled += committed;
        }
    }
    assert_true(settled > ROWS / 4);
    guarded_free(&memory);
}

#define BOTH_TESTS(name) cmocka_unit_test(lookups_##name), cmocka_unit_test(pages_##name)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_TESTS(with_commits_before_preparation),
        BOTH_TESTS(with_commits_between_calls),
        BOTH_TESTS(with_commits_within_calls),
        BOTH_TESTS(with_commits_after_the_scan),
        BOTH_TESTS(with_commits_on_another_thread),
        BOTH_TESTS(with_logs_that_are_not_current),
        cmocka_unit_test(a_false_promise_of_current_logs_gives_wrong_answers),
        cmocka_unit_test(auto_needs_no_subtrans_for_committed_xids_while_the_listed_stay_open),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
