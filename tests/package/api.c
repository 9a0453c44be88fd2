/* The shared library, through its public header, against the reference rules on the project's captures. */
#include <stdlib.h>

#include <visibility.h>

#include "mvcc/visibility.h"
#include "unit.h"
#include "workloads/capture/reader.h"
#include "workloads/page_builder.h"

#define LOOKUPS 600u

static struct vis_error error;

static void add_segments(struct vis_logs *logs, enum vis_log log, const struct slru *slru)
{
    for (uint32_t i = 0; i < slru->segment_count; i++)
        if (slru->segments[i].page_count > 0)
            assert_true(vis_logs_add_segment(logs, log, i, slru->segments[i].data,
                                             slru->segments[i].page_count * SLRU_PAGE_BYTES, &error));
}

static struct vis_logs *export_logs(const struct xact_logs *from)
{
    struct vis_logs *logs = vis_logs_create(&error);

    assert_true(vis_logs_set_clog(logs, from->clog.first_xid, from->clog.bits,
                                  (size_t)from->clog.page_count * SLRU_PAGE_BYTES, &error));
    add_segments(logs, VIS_SUBTRANS, &from->subtrans);
    add_segments(logs, VIS_MULTIXACT_OFFSETS, &from->multis.offsets);
    add_segments(logs, VIS_MULTIXACT_MEMBERS, &from->multis.members);
    vis_logs_set_next_multixact(logs, from->multis.next_id, from->multis.next_offset);
    return logs;
}

struct trial {
    struct reader reader;
    struct vis_snapshot *snapshot;
    size_t visible;
};

static bool compare_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    struct trial *trial = context;
    _Alignas(8) uint8_t copy[PAGE_BYTES], judged[PAGE_BYTES];
    struct vis_page_answer answer;
    uint16_t wanted[PAGE_LINES_ROOM];
    uint16_t lines[VIS_LINES_ROOM];
    const int count =
        page_visible_lines(&trial->reader, memcpy(copy, page, PAGE_BYTES), wanted, &(struct fault){0});

    (void)block;
    (void)err;
    assert_true(vis_page_check(page, &error));
    assert_true(vis_page_judge(trial->snapshot, page, NULL, &answer, &error));
    assert_true(answer.undecided_count == 0 && answer.visible_count == (size_t)count);
    assert_memory_equal(answer.visible, wanted, count * sizeof *lines);
    memcpy(judged, page, PAGE_BYTES);
    for (size_t i = 0; i < answer.hint_count; i++)
        tuple_add_hints(judged + answer.hints[i].tuple_offset, answer.hints[i].bits);
    assert_memory_equal(judged, copy, PAGE_BYTES);
    assert_int_equal(vis_page_scan(trial->snapshot, page, NULL, lines, &error), count);
    assert_memory_equal(lines, wanted, count * sizeof *lines);
    assert_memory_equal(page, copy, PAGE_BYTES);
    trial->visible += count;
    return true;
}

static void compare_lookups(const struct trial *trial)
{
    uint32_t xids[LOOKUPS];
    uint8_t running[LOOKUPS];
    uint8_t committed[LOOKUPS];

    for (uint32_t i = 0; i < LOOKUPS; i++)
        xids[i] = trial->reader.snapshot->xmax - 1 - i;
    vis_xids_running(trial->snapshot, xids, LOOKUPS, running);
    vis_xids_committed(trial->snapshot, xids, LOOKUPS, committed);
    for (size_t i = 0; i < LOOKUPS; i++) {
        struct fault fault = {0};

        assert_int_equal(running[i], reader_sees_running(&trial->reader, xids[i], &fault));
        assert_int_equal(committed[i], reader_sees_committed(&trial->reader, xids[i], &fault));
        assert_int_equal(vis_xid_running(trial->snapshot, xids[i]), running[i]);
        assert_int_equal(vis_xid_committed(trial->snapshot, xids[i]), committed[i]);
        assert_true(vis_xid_check(trial->snapshot, xids[i], &error));
    }
}

static void compare_capture(const char *directory)
{
    struct capture capture;
    struct error err;

    assert_true(capture_open(&capture, directory, &err));
    const struct snapshot *from = &capture.dataset.snapshot;
    const struct vis_snapshot_data data = {from->xmin,       from->xmax,       from->xip,
                                           from->xip_count,  from->subxip,     from->subxip_count,
                                           from->overflowed, from->in_recovery};
    struct vis_logs *logs = export_logs(&capture.dataset.logs);

    for (enum vis_use use = VIS_FOR_PAGES; use <= VIS_FOR_SINGLE_XIDS; use++) {
        for (uint64_t expected = 1; expected <= 1000000; expected *= 1000) {
            struct trial trial = {dataset_reader(&capture.dataset),
                                  vis_snapshot_prepare(&data, logs, NULL, use, expected, &error), 0};

            assert_non_null(trial.snapshot);
            assert_true(capture_each_page(&capture, compare_page, &trial, &err));
            assert_true(trial.visible > 0);
            compare_lookups(&trial);
            vis_snapshot_free(trial.snapshot);
        }
    }
    vis_logs_free(logs);
    capture_close(&capture);
}

UNIT_TEST(every_use_agrees_with_the_reference)
{
    compare_capture("tests/fixtures/multixact-updaters-pg18");
    compare_capture("tests/fixtures/standby-pg15");
    compare_capture("tests/fixtures/xid-wraparound-overflow-pg18");
}

/* Scans one row that XID 100 inserted and deleted, under combo command 0, with no logs. */
static int scan_own_row(const struct vis_own_xact *own)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    uint16_t lines[VIS_LINES_ROOM];
    struct vis_logs *logs = vis_logs_create(&error);
    struct vis_snapshot *snapshot = vis_snapshot_prepare(
        &(struct vis_snapshot_data){.xmin = 101, .xmax = 101}, logs, own, VIS_FOR_PAGES, 1000, &error);

    page_init(page);
    uint8_t *tuple = page_append(page, TUPLE_MIN_BYTES);

    store_u32(tuple + TUPLE_XMIN_AT, 100);
    store_u32(tuple + TUPLE_XMAX_AT, 100);
    tuple_set_infomask(tuple, HEAP_COMBOCID);
    const int count = vis_page_scan(snapshot, page, NULL, lines, &error);

    vis_snapshot_free(snapshot);
    vis_logs_free(logs);
    return count;
}

UNIT_TEST(own_rows_follow_their_commands)
{
    const uint32_t xid = 100;
    const struct vis_combo_command combo = {.cmin = 1, .cmax = 3};

    for (uint32_t command = 0; command <= 4; command++)
        assert_int_equal(scan_own_row(&(struct vis_own_xact){&xid, 1, command, &combo, 1}),
                         command == 2 || command == 3);
}

#define assert_refused(call, words)                                                                          \
    do {                                                                                                     \
        assert_false(call);                                                                                  \
        assert_non_null(strstr(error.message, words));                                                       \
    } while (0)

#define ROWS 100u

/* XID 10 inserted every row and XID 11 deleted the even ones. Both have ended, and nothing is hinted. */
static void fill_unhinted(uint8_t *page)
{
    page_init(page);
    for (unsigned line = 1; line <= ROWS; line++) {
        uint8_t *tuple = page_append(page, 40);

        store_u32(tuple + TUPLE_XMIN_AT, 10);
        store_u32(tuple + TUPLE_XMAX_AT, line % 2 == 0 ? 11 : 0);
        tuple_set_infomask(tuple, line % 2 == 0 ? 0 : HEAP_XMAX_INVALID);
    }
}

/* Judges the page without changing it, and then scans it. */
static int scan_with_clog(const uint8_t *clog, enum vis_use use, uint8_t *page,
                          struct vis_page_answer *answer)
{
    struct vis_logs *logs = vis_logs_create(&error);
    uint8_t before[PAGE_BYTES];
    uint16_t lines[VIS_LINES_ROOM];

    assert_true(vis_logs_set_clog(logs, 0, clog, VIS_PAGE_BYTES, &error));
    struct vis_snapshot *snapshot = vis_snapshot_prepare(&(struct vis_snapshot_data){.xmin = 20, .xmax = 20},
                                                         logs, NULL, use, ROWS, &error);

    memcpy(before, page, PAGE_BYTES);
    const bool judged = vis_page_judge(snapshot, page, NULL, answer, &error);

    assert_memory_equal(page, before, PAGE_BYTES);
    const int count = vis_page_scan(snapshot, page, NULL, lines, &error);

    assert_int_equal(judged, count >= 0);
    vis_snapshot_free(snapshot);
    vis_logs_free(logs);
    return count;
}

UNIT_TEST(a_stale_clog_leaves_no_mark_on_a_page)
{
    for (enum vis_use use = VIS_FOR_PAGES; use <= VIS_FOR_SINGLE_XIDS; use++) {
        _Alignas(8) uint8_t clog[VIS_PAGE_BYTES] = {0}, page[PAGE_BYTES], unhinted[PAGE_BYTES];
        struct vis_page_answer answer;

        fill_unhinted(page);
        fill_unhinted(unhinted);
        assert_int_equal(scan_with_clog(clog, use, page, &answer), 0);
        assert_true(answer.undecided_count == ROWS && answer.visible_count == 0 && answer.hint_count == 0);
        assert_memory_equal(page, unhinted, PAGE_BYTES);

        clog_record(clog, 0, 10, XACT_COMMITTED);
        assert_int_equal(scan_with_clog(clog, use, page, &answer), ROWS);
        assert_true(answer.undecided_count == ROWS / 2 && answer.visible_count == ROWS / 2);
        assert_int_equal(tuple_infomask(page_tuple(page, 2)), HEAP_XMIN_COMMITTED);

        /* With the whole log, the same page gives the true answer, and a recorded abort is hinted. */
        memcpy(unhinted, page, PAGE_BYTES);
        clog_record(clog, 0, 11, XACT_COMMITTED);
        assert_int_equal(scan_with_clog(clog, use, page, &answer), ROWS / 2);
        clog_record(clog, 0, 11, XACT_ABORTED);
        assert_int_equal(scan_with_clog(clog, use, unhinted, &answer), ROWS);
        assert_int_equal(tuple_infomask(page_tuple(unhinted, 2)), HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID);
    }
}

UNIT_TEST(unchecked_damage_is_refused)
{
    _Alignas(8) uint8_t clog[VIS_PAGE_BYTES] = {0}, page[PAGE_BYTES];
    struct vis_page_answer answer;

    fill_unhinted(page);
    store_u16(page + PAGE_LOWER_AT, UINT16_MAX);
    assert_refused(scan_with_clog(clog, VIS_FOR_PAGES, page, &answer) >= 0, "torn or corrupt");
    fill_unhinted(page);
    store_u32(page + PAGE_HEADER_BYTES + 8, line_pointer(LINE_OFFSET_MASK - 7, LP_NORMAL, 40));
    assert_refused(scan_with_clog(clog, VIS_FOR_PAGES, page, &answer) >= 0, "at line 3");
}

UNIT_TEST(absent_logs_are_named)
{
    struct vis_logs *logs = vis_logs_create(&error);
    const struct vis_snapshot_data data = {.xmin = 10, .xmax = 20, .overflowed = true};
    struct vis_snapshot *snapshot = vis_snapshot_prepare(&data, logs, NULL, VIS_FOR_SINGLE_XIDS, 1, &error);

    assert_int_equal(vis_xid_running(snapshot, 15), VIS_UNKNOWN);
    assert_refused(vis_xid_check(snapshot, 15, &error), "pg_subtrans/0000");
    assert_int_equal(vis_xid_committed(snapshot, 5), VIS_UNKNOWN);
    assert_refused(vis_xid_check(snapshot, 5, &error), "pg_xact/0000");
    assert_refused(scan_own_row(NULL) >= 0, "line 1 needs");
    vis_snapshot_free(snapshot);
    vis_logs_free(logs);
}

UNIT_TEST(bad_arguments_are_refused)
{
    static _Alignas(8) uint8_t bytes[2 * VIS_PAGE_BYTES] = {1};
    static const uint32_t xids[] = {30, 25};
    static const struct {
        struct vis_snapshot_data data;
        struct vis_own_xact own;
        const char *words;
    } snapshots[] = {
        {{.xmin = 0, .xmax = 20}, {0}, "normal"},
        {{.xmin = 21, .xmax = 20}, {0}, "precedes"},
        {{.xmin = 10, .xmax = 20, .xip = xids, .xip_count = 1}, {0}, "xip entry 30"},
        {{.xmin = 10, .xmax = 20}, {.xids = xids, .xid_count = 2}, "own XID 25"},
    };
    struct vis_logs *logs = vis_logs_create(&error);

    assert_refused(vis_page_check(bytes, &error), "torn");
    assert_refused(vis_logs_set_clog(logs, 5, bytes, VIS_PAGE_BYTES, &error), "not the first");
    assert_refused(vis_logs_set_clog(logs, 0, bytes, 100, &error), "whole pages");
    assert_refused(vis_logs_set_clog(logs, 0, bytes + 1, VIS_PAGE_BYTES, &error), "aligned");
    assert_refused(vis_logs_add_segment(logs, VIS_SUBTRANS, 0x10000, bytes, VIS_PAGE_BYTES, &error), "FFFF");
    for (size_t i = 0; i < COUNT_OF(snapshots); i++)
        assert_refused(vis_snapshot_prepare(&snapshots[i].data, logs, &snapshots[i].own, VIS_FOR_PAGES, 1,
                                            &error) != NULL,
                       snapshots[i].words);
    vis_logs_free(logs);
}

/*
 * XID 100 runs, and 110 is its sub-XID, whose parent link is written only after the snapshot is prepared.
 * Then both commit. XID 105 is listed too, and committed at once, so that clog alone cannot settle 110.
 */
UNIT_TEST(live_logs_may_gain_a_parent_link_after_preparation)
{
    for (enum vis_use use = VIS_FOR_PAGES; use <= VIS_FOR_SINGLE_XIDS; use++) {
        _Alignas(8) uint8_t page[PAGE_BYTES], clog[VIS_PAGE_BYTES] = {0};
        uint32_t parents[VIS_PAGE_BYTES / sizeof(uint32_t)] = {0};
        uint16_t lines[VIS_LINES_ROOM];
        const struct vis_snapshot_data data = {
            .xmin = 100, .xmax = 120, .xip = (uint32_t[]){100, 105}, .xip_count = 2, .overflowed = true};
        struct vis_logs *logs = vis_logs_create(&error);

        assert_true(vis_logs_set_clog(logs, 0, clog, sizeof clog, &error));
        assert_true(vis_logs_add_segment(logs, VIS_SUBTRANS, 0, parents, sizeof parents, &error));
        vis_logs_promise_current(logs);
        clog_record(clog, 0, 105, XACT_COMMITTED);
        struct vis_snapshot *snapshot = vis_snapshot_prepare(&data, logs, NULL, use, 1000000, &error);

        parents[110] = 100;
        clog_record(clog, 0, 100, XACT_COMMITTED);
        clog_record(clog, 0, 110, XACT_COMMITTED);
        page_init(page);
        for (unsigned line = 1; line <= ROWS; line++) {
            uint8_t *tuple = page_append(page, 40);

            store_u32(tuple + TUPLE_XMIN_AT, 110);
            tuple_set_infomask(tuple, HEAP_XMAX_INVALID);
        }
        assert_int_equal(vis_page_scan(snapshot, page, NULL, lines, &error), 0);
        assert_int_equal(vis_xid_running(snapshot, 110), VIS_YES);
        vis_snapshot_free(snapshot);
        vis_logs_free(logs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_use_agrees_with_the_reference),
        cmocka_unit_test(own_rows_follow_their_commands),
        cmocka_unit_test(a_stale_clog_leaves_no_mark_on_a_page),
        cmocka_unit_test(live_logs_may_gain_a_parent_link_after_preparation),
        cmocka_unit_test(unchecked_damage_is_refused),
        cmocka_unit_test(absent_logs_are_named),
        cmocka_unit_test(bad_arguments_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
