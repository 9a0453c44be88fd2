#include <stdlib.h>

#include "mvcc/visibility.h"
#include "mvcc/xid.h"
#include "unit.h"
#include "workloads/source.h"

#define ROWS_PER_PAGE 185u
#define ROWS (64 * ROWS_PER_PAGE)

static struct dataset simulate(struct workload workload, uint64_t seed)
{
    struct dataset dataset;
    struct error err;

    if (!workload_simulate(&dataset, &workload, seed, &err))
        fail_msg("%s", err.message);
    return dataset;
}

struct counts {
    unsigned pages;
    unsigned tuples;
    unsigned visible;
    unsigned unhinted;
    unsigned distinct_xmins;
    unsigned in_window;
    unsigned inserters[OUTCOME_MOVED_HERE + 1];
    unsigned deleters[OUTCOME_MOVED_HERE + 1];
    unsigned updater_multis;
    unsigned redirects;
    unsigned dead_lines;
    unsigned flagged_pages;
};

static struct counts count(struct workload workload)
{
    struct dataset dataset = simulate(workload, 1);
    const struct reader reader = dataset_reader(&dataset);
    struct counts counts = {.pages = (unsigned)dataset.page_count};
    struct fault fault = {0};
    uint32_t previous = XID_INVALID;

    for (const uint8_t *page = dataset.pages; page < dataset.pages + dataset.page_count * PAGE_BYTES;
         page += PAGE_BYTES) {
        counts.flagged_pages += page_is_all_visible(page);
        for (unsigned line = 1; line <= page_line_count(page); line++) {
            counts.redirects += line_state(page_line(page, line)) == LP_REDIRECT;
            counts.dead_lines += line_state(page_line(page, line)) == LP_DEAD;
            const uint8_t *tuple = page_tuple(page, line);

            if (tuple == NULL)
                continue;
            const struct verdict verdict = tuple_judge(&reader, tuple, &fault);

            counts.tuples++;
            counts.visible += verdict.visible;
            counts.unhinted += verdict.new_hints != 0 || !(tuple_infomask(tuple) & HEAP_XMIN_FROZEN);
            counts.distinct_xmins += tuple_xmin(tuple) != previous;
            counts.in_window +=
                tuple_xmin(tuple) - dataset.snapshot.xmin < snapshot_window(&dataset.snapshot);
            counts.inserters[verdict.inserter]++;
            counts.deleters[verdict.deleter]++;
            counts.updater_multis +=
                (tuple_infomask(tuple) & HEAP_XMAX_IS_MULTI) && infomask_has_deleter(tuple_infomask(tuple));
            previous = tuple_xmin(tuple);
        }
    }
    assert_int_equal(fault.kind, FAULT_NONE);
    dataset_free(&dataset);
    return counts;
}

UNIT_TEST(bulk_is_one_committed_transaction)
{
    struct workload workload = workload_defaults();
    struct counts counts = count(workload);

    assert_int_equal(counts.tuples, ROWS);
    assert_int_equal(counts.visible, ROWS);
    assert_int_equal(counts.distinct_xmins, 1);
    assert_int_equal(counts.unhinted + counts.in_window + counts.flagged_pages, 0);
    workload.hinted = 0;
    assert_int_equal(count(workload).unhinted, ROWS);
    workload.hinted = PERCENT(75);
    assert_in_range(count(workload).unhinted, ROWS * 23 / 100, ROWS * 27 / 100);
}

UNIT_TEST(oltp_has_an_xid_a_row_with_aborts_and_deletes)
{
    struct workload workload = workload_defaults();

    workload.rows_per_transaction = 1;
    workload.aborted = PERCENT(5);
    workload.deleted = PERCENT(20);
    const struct counts counts = count(workload);
    const unsigned committed = counts.inserters[OUTCOME_COMMITTED];

    assert_int_equal(counts.distinct_xmins, ROWS);
    assert_in_range(ROWS - committed, ROWS * 4 / 100, ROWS * 6 / 100);
    assert_in_range(counts.deleters[OUTCOME_COMMITTED], committed * 19 / 100, committed * 21 / 100);
    assert_int_equal(counts.unhinted + counts.in_window, 0);
}

UNIT_TEST(many_writers_puts_every_hinted_row_in_the_window)
{
    struct workload workload = preset_workload("many-writers");

    for (int overflowed = 0; overflowed < 2; overflowed++) {
        workload.overflowed = overflowed;
        const struct counts counts = count(workload);

        assert_int_equal(counts.distinct_xmins, ROWS);
        assert_int_equal(counts.in_window, ROWS);
        assert_int_equal(counts.unhinted, 0);
        assert_int_equal(counts.inserters[OUTCOME_RUNNING], 255);
    }
    workload.ended_later = 0;
    assert_int_equal(count(workload).unhinted, 255);
}

UNIT_TEST(shares_of_rows_and_pages_are_exact)
{
    struct workload workload = workload_defaults();

    workload.multixact = PERCENT(100);
    assert_int_equal(count(workload).updater_multis, ROWS - 1);
    workload.multixact = PERCENT(25);
    assert_int_equal(count(workload).updater_multis, ROWS / 4);
    workload.multixact = 0;
    workload.locked = workload.share_locked = PERCENT(10);
    assert_int_equal(count(workload).deleters[OUTCOME_LOCKED], ROWS / 5);
    workload.all_visible = PERCENT(50);
    workload.frozen = PERCENT(25);
    assert_int_equal(count(workload).flagged_pages, 32);
    assert_int_equal(count(workload).inserters[OUTCOME_FROZEN], 8 * ROWS_PER_PAGE);
}

UNIT_TEST(vacuum_removes_only_what_the_horizon_allows)
{
    struct workload workload = workload_defaults();

    workload.updated = PERCENT(25);
    workload.all_visible = SHARE_ALL;
    struct counts counts = count(workload);

    assert_int_equal(counts.tuples, ROWS - ROWS / 4);
    assert_true(counts.redirects > 0);
    workload.running = 1;
    counts = count(workload);
    assert_int_equal(counts.tuples, ROWS);
    assert_int_equal(counts.flagged_pages, 0);
}

static int compare_xids(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

static void check_window(uint32_t running, uint32_t window, bool overflowed)
{
    struct workload workload = workload_defaults();
    static uint32_t sorted[8192];

    workload.pages = 0;
    workload.running = running;
    workload.window = window;
    workload.overflowed = overflowed;
    struct dataset dataset = simulate(workload, window);
    const struct snapshot *snapshot = &dataset.snapshot;

    assert_null(dataset.pages);
    assert_int_equal(snapshot_window(snapshot), window);
    assert_int_equal(snapshot->xip_count, running);
    assert_int_equal(snapshot->subxip_count, 0);
    assert_int_equal(snapshot->overflowed, overflowed);
    qsort(memcpy(sorted, snapshot->xip, running * sizeof *sorted), running, sizeof *sorted, compare_xids);
    for (uint32_t i = 0; i < running; i++)
        assert_true(i == 0 ? sorted[0] == snapshot->xmin
                           : sorted[i] > sorted[i - 1] && sorted[i] < snapshot->xmax);
    if (running >= 64) {
        assert_memory_not_equal(sorted, snapshot->xip, running * sizeof *sorted);
        assert_in_range(sorted[running / 2] - snapshot->xmin, window / 4, window - window / 4);
    }
    assert_true(workload_bytes(&workload) < 64u << 20);
    dataset_free(&dataset);
}

UNIT_TEST(a_window_is_exactly_as_asked)
{
    static const uint32_t shapes[][2] = {{0, 0},   {0, 1},   {0, 1024},  {1, 1},        {1, 2},
                                         {64, 64}, {64, 65}, {64, 1024}, {1024, 16384}, {8192, 1u << 20}};

    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_window(shapes[i][0], shapes[i][1], false);
        check_window(shapes[i][0], shapes[i][1], true);
    }
    check_window(0, INT32_MAX, false);
    check_window(8192, INT32_MAX, false);
}

UNIT_TEST(an_overflowed_window_has_sub_xids_of_running_and_ended_parents)
{
    struct dataset dataset = simulate(preset_workload("subxid-overflow"), 1);
    const struct snapshot *snapshot = &dataset.snapshot;
    struct fault fault = {0};
    unsigned children = 0;
    unsigned running = 0;

    for (uint32_t xid = snapshot->xmin; xid < snapshot->xmax; xid++) {
        const bool is_child = subtrans_parent(&dataset.logs.subtrans, xid, &fault) != XID_INVALID;

        children += is_child;
        running += is_child && snapshot_counts_running(snapshot, &dataset.logs.subtrans, xid, &fault);
    }
    assert_int_equal(fault.kind, FAULT_NONE);
    assert_in_range(children, snapshot_window(snapshot) / 16, snapshot_window(snapshot) / 4);
    assert_in_range(running, children / 16, children / 2);
    dataset_free(&dataset);
}

UNIT_TEST(history_has_a_status_for_every_xid)
{
    struct workload workload = workload_defaults();
    unsigned statuses[4] = {0};

    workload.pages = 0;
    workload.history = 1000000;
    workload.aborted = PERCENT(5);
    struct dataset dataset = simulate(workload, 1);

    assert_true(dataset.logs.clog.page_count <= 32);
    for (uint32_t xid = dataset.snapshot.xmin - workload.history; xid < dataset.snapshot.xmin; xid++)
        statuses[clog_holds(&dataset.logs.clog, xid) ? clog_status(&dataset.logs.clog, xid)
                                                     : XACT_UNRECORDED]++;
    assert_int_equal(statuses[XACT_COMMITTED] + statuses[XACT_ABORTED], workload.history);
    assert_in_range(statuses[XACT_ABORTED], 48000, 52000);
    assert_int_equal(clog_status(&dataset.logs.clog, dataset.next_xid), XACT_UNRECORDED);
    dataset_free(&dataset);
}

static bool is_heap_only(const uint8_t *tuple)
{
    return tuple != NULL && (load_u16(tuple + TUPLE_INFOMASK2_AT) & HEAP_ONLY_TUPLE);
}

static void check_hot_chains(const uint8_t *page)
{
    for (unsigned line = 1; line <= page_line_count(page); line++)
        if (line_state(page_line(page, line)) == LP_REDIRECT)
            assert_true(is_heap_only(page_tuple(page, line_offset(page_line(page, line)))));
}

/* Scans twice, so that the hints of the first scan are tested too. */
static void check_against_record(const struct workload *workload, uint64_t seed)
{
    static bool visible[4096 * PAGE_LINES_MAX];
    struct dataset dataset;
    struct error err;

    if (!workload_simulate_recorded(&dataset, workload, seed, visible, &err))
        fail_msg("seed %zu: %s", (size_t)seed, err.message);
    const struct reader reader = dataset_reader(&dataset);

    assert_int_equal(dataset.snapshot.xip_count, workload->standby ? 0 : workload->running);
    if (workload->window != 0)
        assert_int_equal(snapshot_window(&dataset.snapshot),
                         workload->window +
                             (dataset.snapshot.xmax < dataset.snapshot.xmin ? XID_FIRST_NORMAL : 0));
    for (size_t turn = 0; turn < 2 * dataset.page_count; turn++) {
        uint8_t *page = dataset.pages + turn / 2 * PAGE_BYTES;
        uint16_t lines[PAGE_LINES_ROOM];
        uint16_t expected[PAGE_LINES_ROOM];
        size_t expected_count = 0;

        assert_true(page_check(page, &err));
        check_hot_chains(page);
        for (unsigned line = 1; line <= PAGE_LINES_MAX; line++)
            if (visible[turn / 2 * PAGE_LINES_MAX + line - 1])
                expected[expected_count++] = (uint16_t)line;
        assert_int_equal(page_visible_lines(&reader, page, lines, &(struct fault){0}), expected_count);
        assert_memory_equal(lines, expected, expected_count * sizeof *lines);
    }
    dataset_free(&dataset);
}

static uint32_t maybe(struct rng *rng, uint32_t most)
{
    return rng_chance(rng, PERCENT(30)) ? 0 : rng_below(rng, most + 1);
}

static struct workload random_workload(struct rng *rng)
{
    struct workload workload = workload_defaults();
    uint32_t *const actions[] = {&workload.deleted, &workload.updated, &workload.multixact, &workload.locked,
                                 &workload.share_locked};
    uint32_t *const shares[] = {&workload.aborted,     &workload.savepoints, &workload.hinted,
                                &workload.all_visible, &workload.frozen,     &workload.ended_later};

    for (size_t i = 0; i < COUNT_OF(actions); i++)
        *actions[i] = maybe(rng, PERCENT(20));
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        *shares[i] = maybe(rng, SHARE_ALL);
    workload.pages = 1 + rng_below(rng, 6);
    workload.row_bytes = TUPLE_MIN_BYTES + maybe(rng, rng_chance(rng, PERCENT(10)) ? 8136 : 100);
    workload.rows_per_transaction = maybe(rng, 4);
    workload.first_xid =
        rng_chance(rng, PERCENT(50)) ? UINT32_MAX - maybe(rng, 2000) : 3 + maybe(rng, INT32_MAX);
    workload.history = maybe(rng, 300);
    workload.running = maybe(rng, 80);
    workload.window = maybe(rng, 1u << rng_below(rng, 18));
    workload.window += workload.window != 0 ? workload.running : 0;
    workload.overflowed = rng_chance(rng, PERCENT(40));
    workload.standby = rng_chance(rng, PERCENT(30));
    return workload;
}

UNIT_TEST(pages_show_what_the_transactions_did)
{
    struct rng rng = {1};

    for (size_t i = 0; preset_name(i) != NULL; i++) {
        const struct workload workload = preset_workload(preset_name(i));

        check_against_record(&workload, i);
    }
    for (uint64_t seed = 0; seed < 600; seed++) {
        const struct workload workload = random_workload(&rng);

        check_against_record(&workload, seed);
    }
}

/* Few enough transactions that the table cannot outgrow its pages, even if it reuses nothing. */
static struct workload random_traffic(struct rng *rng)
{
    struct workload workload = random_workload(rng);
    uint32_t *const statements[] = {&workload.inserting, &workload.deleting, &workload.locking};

    workload.deleted = workload.updated = workload.multixact = workload.locked = workload.share_locked = 0;
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        *statements[i] = maybe(rng, i == 2 ? PERCENT(70) : PERCENT(15));
    workload.pages = 64;
    workload.transactions_per_page = 1 + rng_below(rng, 4);
    workload.loaded = maybe(rng, PERCENT(5));
    workload.row_bytes = TUPLE_MIN_BYTES + maybe(rng, 60);
    workload.widest_row_bytes = rng_chance(rng, PERCENT(30)) ? 0 : workload.row_bytes + maybe(rng, 100);
    workload.fillfactor = SHARE_ALL - maybe(rng, PERCENT(30));
    workload.overlapping = maybe(rng, SHARE_ALL);
    workload.indexed = maybe(rng, SHARE_ALL);
    workload.row_spacing = 1 + maybe(rng, 3);
    workload.vacuums = maybe(rng, 20);
    workload.load_frozen = rng_chance(rng, PERCENT(50));
    workload.oldest_first = rng_chance(rng, PERCENT(20));
    return workload;
}

UNIT_TEST(pages_show_what_the_traffic_did)
{
    struct rng rng = {2};

    for (uint64_t seed = 0; seed < 600; seed++) {
        const struct workload workload = random_traffic(&rng);

        check_against_record(&workload, seed);
    }
}

static struct workload updates_of_one_page(uint32_t transactions)
{
    struct workload workload = workload_defaults();

    workload.pages = 4;
    workload.loaded = PERCENT(25);
    workload.fillfactor = PERCENT(80);
    workload.transactions_per_page = transactions / 4;
    return workload;
}

UNIT_TEST(updates_reuse_space_unless_a_transaction_holds_it)
{
    struct workload workload = updates_of_one_page(400);
    const unsigned rows = 148; /* 80% of a page */
    struct counts counts = count(workload);

    assert_int_equal(counts.pages, 1);
    assert_int_equal(counts.visible, rows);
    assert_in_range(counts.redirects, rows * 3 / 4, rows);
    assert_int_equal(counts.dead_lines, 0);

    workload.indexed = SHARE_ALL;
    counts = count(workload);
    assert_int_equal(counts.visible, rows);
    assert_int_equal(counts.redirects, 0);
    assert_true(counts.dead_lines > 100);
    workload.all_visible = SHARE_ALL;
    counts = count(workload);
    assert_int_equal(counts.dead_lines, 0);
    assert_int_equal(counts.flagged_pages, counts.pages);

    workload.running = 1;
    counts = count(workload);
    assert_int_equal(counts.visible, rows);
    assert_int_equal(counts.tuples, rows + 400);
}

UNIT_TEST(traffic_that_outgrows_the_table_is_refused)
{
    struct workload workload = updates_of_one_page(4000);
    struct dataset dataset;
    struct error err;

    workload.running = 1;
    assert_false(workload_simulate(&dataset, &workload, 1, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_non_null(strstr(err.message, "outgrew its 4 pages"));
}

UNIT_TEST(the_widest_rows_each_get_a_page)
{
    struct workload workload = updates_of_one_page(4);

    workload.pages = 8;
    workload.row_bytes = WORKLOAD_ROW_BYTES_MAX;
    workload.loaded = 0;
    workload.inserting = SHARE_ALL;
    const struct counts counts = count(workload);

    assert_int_equal(counts.pages, 8);
    assert_int_equal(counts.visible, 8);
}

static uint64_t fingerprint_of(struct workload workload, uint64_t seed)
{
    struct dataset dataset = simulate(workload, seed);
    const uint64_t sum = dataset_fingerprint(&dataset);

    dataset_free(&dataset);
    return sum;
}

/* Results are compared by their inputs' fingerprints, so new results cannot be compared with old ones if
 * these change. */
UNIT_TEST(a_seed_gives_the_same_bytes_on_every_host)
{
    static const struct {
        const char *preset;
        uint64_t fingerprint;
    } known[] = {
        {"bulk-load", 0x47135d16d68cb6dbu},    {"foreign-key-locks", 0x64abdf9862ca29dcu},
        {"frozen", 0x845f19758b58e1d8u},       {"long-transaction", 0xa0599eb7d79eefa0u},
        {"many-writers", 0x75b4a2d33983308au}, {"oltp", 0x95abc930782f2a7du},
        {"standby", 0xc31a927cb5b75f48u},      {"subxid-overflow", 0x3c66b9f8a29b8ecau},
        {"wraparound", 0x3838f7494b7f220cu},   {"accounts", 0xfbe4ceba634ae2e3u},
        {"order-lines", 0xa7ae0fb5a3e569dbu},  {"queue", 0xa75631b89a513dc5u},
        {"fk-parent", 0x6ac42b51db2a7f4eu},    {"standby-vacuumed", 0xe1f96c9679732d29u},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        assert_int_equal(fingerprint_of(preset_workload(known[i].preset), 1), known[i].fingerprint);
    assert_int_not_equal(fingerprint_of(preset_workload("oltp"), 1),
                         fingerprint_of(preset_workload("oltp"), 2));
}

UNIT_TEST(too_many_xids_are_refused)
{
    struct workload workload = workload_defaults();
    struct error err;

    workload.history = INT32_MAX - 4000000;
    assert_true(workload_check(&workload, &err));
    workload.window = 5000000;
    assert_false(workload_check(&workload, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bulk_is_one_committed_transaction),
        cmocka_unit_test(oltp_has_an_xid_a_row_with_aborts_and_deletes),
        cmocka_unit_test(many_writers_puts_every_hinted_row_in_the_window),
        cmocka_unit_test(shares_of_rows_and_pages_are_exact),
        cmocka_unit_test(vacuum_removes_only_what_the_horizon_allows),
        cmocka_unit_test(a_window_is_exactly_as_asked),
        cmocka_unit_test(an_overflowed_window_has_sub_xids_of_running_and_ended_parents),
        cmocka_unit_test(history_has_a_status_for_every_xid),
        cmocka_unit_test(pages_show_what_the_transactions_did),
        cmocka_unit_test(pages_show_what_the_traffic_did),
        cmocka_unit_test(updates_reuse_space_unless_a_transaction_holds_it),
        cmocka_unit_test(traffic_that_outgrows_the_table_is_refused),
        cmocka_unit_test(the_widest_rows_each_get_a_page),
        cmocka_unit_test(a_seed_gives_the_same_bytes_on_every_host),
        cmocka_unit_test(too_many_xids_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
