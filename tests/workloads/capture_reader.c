#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "unit.h"
#include "workloads/capture/reader.h"

#define SAMPLE "examples/captures/update-chain"
#define SEGMENT_XIDS (CLOG_XIDS_PER_PAGE * SLRU_PAGES_PER_SEGMENT)

static char directory[32];

static void write_file(const char *name, const void *data, size_t size)
{
    FILE *file = fopen(path_join(directory, name).text, "w");

    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

static void write_text(const char *name, const char *text)
{
    write_file(name, text, strlen(text));
}

static void write_committed(const char *name, size_t size)
{
    static uint8_t bits[SLRU_SEGMENT_BYTES];

    write_file(name, memset(bits, 0x55, sizeof bits), size);
}

/* The sample's heap and snapshot, with an empty pg_xact. */
static int make_capture(void **state)
{
    static const char *const linked[] = {"PG_VERSION", "heap", "snapshot"};
    char sample[PATH_MAX];

    (void)state;
    if (mkdtemp(strcpy(directory, "/tmp/visbench-XXXXXX")) == NULL || realpath(SAMPLE, sample) == NULL)
        return -1;
    for (size_t i = 0; i < COUNT_OF(linked); i++)
        if (symlink(path_join(sample, linked[i]).text, path_join(directory, linked[i]).text) != 0)
            return -1;
    return mkdir(path_join(directory, "pg_xact").text, 0700);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static int remove_capture(void **state)
{
    (void)state;
    return nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static struct capture open_capture(const char *path)
{
    struct capture capture;
    struct error err;

    if (!capture_open(&capture, path, &err))
        fail_msg("%s", err.message);
    return capture;
}

UNIT_TEST(clog_is_the_shortest_range_with_gaps_that_read_as_zero)
{
    write_committed("pg_xact/0FFE", SLRU_PAGE_BYTES + 100);
    write_committed("pg_xact/0001", 2 * SLRU_PAGE_BYTES);
    write_committed("pg_xact/0800.bak", 1);
    write_committed("pg_xact/1000", 1);
    struct capture capture = open_capture(directory);
    const struct clog *clog = &capture.dataset.logs.clog;

    assert_int_equal(clog->first_xid, 0xFFEu * SEGMENT_XIDS);
    assert_int_equal(clog->page_count, 3 * SLRU_PAGES_PER_SEGMENT + 2);
    for (uint32_t page = 0; page < clog->page_count; page++) {
        const uint32_t xid = clog->first_xid + page * CLOG_XIDS_PER_PAGE;
        const bool held = page == 0 || page >= 3 * SLRU_PAGES_PER_SEGMENT;

        assert_int_equal(clog_holds(clog, xid), held);
        assert_int_equal(clog_status(clog, xid), held ? XACT_COMMITTED : XACT_UNRECORDED);
    }
    capture_close(&capture);
}

UNIT_TEST(clog_without_gaps_needs_no_page_table)
{
    write_committed("pg_xact/0007", SLRU_SEGMENT_BYTES);
    write_committed("pg_xact/0008", SLRU_PAGE_BYTES);
    struct capture capture = open_capture(directory);

    assert_int_equal(capture.dataset.logs.clog.first_xid, 7 * SEGMENT_XIDS);
    assert_int_equal(capture.dataset.logs.clog.page_count, SLRU_PAGES_PER_SEGMENT + 1);
    assert_null(capture.dataset.logs.clog.has_page);
    capture_close(&capture);
}

UNIT_TEST(capture_ini_gives_the_counters)
{
    write_text("capture.ini", "[capture]\nformat_version = 1\nfirst_block = 7\nnext_xid = 4394967296\n"
                              "oldest_xid = 3\nhorizon = 90000000\nnext_multi = 5\nnext_multi_offset = 11\n");
    struct capture capture = open_capture(directory);
    struct dataset *dataset = &capture.dataset;

    assert_true(dataset->first_block == 7 && dataset->next_xid == 100000000 && dataset->oldest_xid == 3);
    assert_true(dataset->logs.multis.next_id == 5 && dataset->logs.multis.next_offset == 11);
    assert_int_equal(dataset_vacuum_cutoffs(dataset).horizon, 90000000);
    assert_int_equal(dataset_vacuum_cutoffs(dataset).freeze_limit, 50000000);
    dataset->horizon = 0;
    assert_int_equal(dataset_vacuum_cutoffs(dataset).horizon, dataset->snapshot.xmin);
    assert_int_equal(dataset_vacuum_cutoffs(dataset).freeze_limit, dataset->snapshot.xmin);
    capture_close(&capture);
}

UNIT_TEST(facts_are_unknown_unless_recorded)
{
    for (int has_ini = 0; has_ini < 2; has_ini++) {
        if (has_ini)
            write_text("capture.ini", "format_version = 1\nhorizon = 790\n");
        struct capture capture = open_capture(directory);
        const struct capture_facts *facts = &capture.facts;

        assert_true(facts->buffers[LOG_SUBTRANS] == FACT_UNKNOWN && facts->toast_blocks == FACT_UNKNOWN);
        assert_true(facts->kind == RELATION_UNKNOWN && facts->scanned == FLAG_UNKNOWN);
        assert_true(facts->horizon_holder == HOLDER_UNKNOWN && facts->transaction_count == 0);
        capture_close(&capture);
    }
}

UNIT_TEST(facts_are_read_as_they_are_printed)
{
    static const char text[] =
        "kind = materialized-view\nsubtransaction_buffers = 1024\ndata_checksums = yes\n"
        "toast_blocks = 0\nrelfrozenxid = 4294967295\nscanned = no\nhorizon_pid = 41\n"
        "horizon_holder = standby\ntransaction = 795 process 42 overflowed\n"
        "transaction = 796 prepared\ntransaction = 797 process 43 not-overflowed\n";
    char printed[2 * sizeof text] = "";
    FILE *file = fmemopen(printed, sizeof printed, "w");

    write_text("capture.ini", text);
    struct capture capture = open_capture(directory);
    const struct capture_facts *facts = &capture.facts;

    assert_true(facts->kind == RELATION_MATERIALIZED_VIEW && facts->horizon_holder == HOLDER_STANDBY);
    assert_true(facts->buffers[LOG_SUBTRANS] == 1024 && facts->buffers[LOG_CLOG] == FACT_UNKNOWN);
    assert_true(facts->toast_blocks == 0 && facts->relfrozenxid == UINT32_MAX);
    assert_true(facts->data_checksums == FLAG_YES && facts->scanned == FLAG_NO);
    assert_int_equal(facts_find_transaction(facts, 795)->overflowed, FLAG_YES);
    assert_int_equal(facts_find_transaction(facts, 796)->pid, 0);
    assert_int_equal(facts_find_transaction(facts, 797)->pid, 43);
    assert_null(facts_find_transaction(facts, 798));
    facts_print(facts, file);
    fclose(file);
    assert_string_equal(printed, text);
    capture_close(&capture);
}

UNIT_TEST(bad_facts_are_refused)
{
    static const char *const lines[] = {"kind = index",
                                        "horizon_holder =",
                                        "transaction_buffers = 0",
                                        "transaction = 795",
                                        "transaction = 795 process 0",
                                        "transaction = 795 prepared maybe"};
    static char many[(FACTS_TRANSACTIONS_MAX + 1) * sizeof "transaction = 795 prepared"];
    struct capture capture;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        write_text("capture.ini", lines[i]);
        assert_false(capture_open(&capture, directory, &err));
        assert_non_null(strstr(err.message, "capture.ini: line 1: "));
    }
    for (size_t i = 0; i < sizeof many; i++)
        many[i] = "transaction = 795 prepared\n"[i % sizeof "transaction = 795 prepared"];
    write_file("capture.ini", many, sizeof many);
    assert_false(capture_open(&capture, directory, &err));
    assert_non_null(strstr(err.message, "line 1025: more than 1024 transactions"));
}

UNIT_TEST(the_servers_answer_is_checked)
{
    static const struct {
        const char *expected;
        enum error_kind kind;
        const char *message;
    } cases[] = {
        {"(0,2)\n", ERROR_NONE, ""},
        {"\xEF\xBB\xBF\r\n (0, 2)\r\n\r\n", ERROR_NONE, ""},
        {"", ERROR_FAILED, "the server does not see (0,2)"},
        {"(0,1)\n(0,2)\n", ERROR_FAILED, "the server sees (0,1)"},
        {"(0,2)\n(9,1)\n", ERROR_FAILED, "the server sees (9,1)"},
        {"(0,2)\n(0,2)\n", ERROR_INPUT, "expected.ctid: line 2: the ctids are not in ascending order"},
        {"(0,2)\n\n(1 row)\n", ERROR_INPUT, "expected.ctid: line 3: expected (block,offset)"},
    };

    write_committed("pg_xact/0000", SLRU_PAGE_BYTES);
    struct capture capture = open_capture(directory);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};

        write_text("expected.ctid", cases[i].expected);
        if (capture_verify(&capture, &err) != (cases[i].kind == ERROR_NONE) || err.kind != cases[i].kind ||
            strstr(err.message, cases[i].message) == NULL)
            fail_msg("expected '%s' in '%s'", cases[i].message, err.message);
    }
    capture_close(&capture);
}

UNIT_TEST(loaded_pages_keep_the_files_hints)
{
    struct capture capture = open_capture("examples/captures/hot-pruned");
    struct error err;
    uint8_t page[PAGE_BYTES];

    assert_true(capture_load_pages(&capture, &err));
    for (size_t block = 0; block < capture.dataset.page_count; block++) {
        assert_true(file_read_at(capture.heap_file, page, PAGE_BYTES, block * PAGE_BYTES, &err));
        assert_memory_equal(page, capture.dataset.pages + block * PAGE_BYTES, PAGE_BYTES);
    }
    capture_close(&capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(clog_is_the_shortest_range_with_gaps_that_read_as_zero, make_capture,
                                        remove_capture),
        cmocka_unit_test_setup_teardown(clog_without_gaps_needs_no_page_table, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(capture_ini_gives_the_counters, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(facts_are_unknown_unless_recorded, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(facts_are_read_as_they_are_printed, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(bad_facts_are_refused, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(the_servers_answer_is_checked, make_capture, remove_capture),
        cmocka_unit_test_setup_teardown(loaded_pages_keep_the_files_hints, make_capture, remove_capture),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
