#include <stdlib.h>

#include "workloads/snapshot_file.h"
#include "workloads/snapshot_text.h"
#include "world.h"

#define PREAMBLE "vxid:1/2\npid:7\ndbid:5\niso:2\nro:1\n"
#define WINDOW PREAMBLE "xmin:50\nxmax:60\n"

/* answers has a 'y' or an 'n' for each XID. */
static void expect_running(const struct world *world, struct snapshot snapshot, const uint32_t *xids,
                           const char *answers)
{
    struct fault fault = {0};

    for (size_t i = 0; answers[i] != '\0'; i++)
        if (snapshot_counts_running(&snapshot, &world->logs.subtrans, xids[i], &fault) != (answers[i] == 'y'))
            fail_msg("XID %u: expected %c", xids[i], answers[i]);
    assert_int_equal(fault.kind, FAULT_NONE);
}

UNIT_TEST(the_window_and_xip_decide)
{
    const struct world *world = world_reset();

    expect_running(world, (struct snapshot){50, 60, XIP(51, 50)}, XIDS(40, 49, 50, 51, 52, 59, 60),
                   "nnyynny");
    expect_running(world, (struct snapshot){4294967290, 10, XIP(4, 4294967290)},
                   XIDS(4294967289, 4294967290, 4294967295, 0, 1, 2, 3, 4, 10), "nynnnnnyy");
}

UNIT_TEST(sub_xids_come_from_subxip_or_from_pg_subtrans)
{
    struct world *world = world_reset();
    const uint32_t *const asked = XIDS(50, 52, 53, 54, 55, 56, 57);

    world_set_parent(world, 52, 50);
    world_set_parent(world, 53, 52);
    world_set_parent(world, 54, 51);
    world_set_parent(world, 55, 40);
    world_set_parent(world, 40, 45); /* before xmin, so never read */
    expect_running(world, (struct snapshot){50, 60, XIP(50), SUBXIP(56, 70)}, asked, "ynnnnyn");
    expect_running(world, (struct snapshot){50, 60, XIP(50), SUBXIP(56), .overflowed = true}, asked,
                   "yyynnnn");
    expect_running(world, (struct snapshot){50, 60, XIP(57), SUBXIP(50, 56), .in_recovery = true}, asked,
                   "ynnnnyn");
    expect_running(
        world, (struct snapshot){50, 60, XIP(57), SUBXIP(50, 56), .overflowed = true, .in_recovery = true},
        asked, "yyynnyn");
}

UNIT_TEST(text_that_the_server_accepts_is_accepted)
{
    static const char *const cases[][2] = {
        {"10:20:", "10:20:"},
        {"10:10:", "10:10:"},
        {"10:20:12,14", "10:20:12,14"},
        {"10:20:12,12,14,14", "10:20:12,14"},
        {"10:20:12,", "10:20:12"},
        {" 10: +20: 12,+14", "10:20:12,14"},
        {"10:-1:", "10:18446744073709551615:"},
        {"10:99999999999999999999999:", "10:18446744073709551615:"},
        {"4294967290:4294967300:4294967299", "4294967290:4294967300:4294967299"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sql_snapshot snapshot;
        struct error err;

        if (!sql_snapshot_parse(&snapshot, cases[i][0], &err))
            fail_msg("%s: %s", cases[i][0], err.message);
        char *text = sql_snapshot_format(&snapshot);

        assert_string_equal(text, cases[i][1]);
        free(text);
        free(snapshot.xip);
    }
}

UNIT_TEST(text_that_the_server_rejects_is_rejected)
{
    static const char *const cases[] = {
        "",          "10",           "10:20",          "0:20:",
        ":20:",      "10:0:",        "10:4294967296:", "4294967296:4294967300:",
        "20:10:",    "10:20:9",      "10:20:20",       "10:20:14,12",
        "10:20:,12", "10:20:12,,14", "10:20:12 ",      "10:20: ",
        "10 :20:",   "0xA:20:",      "10:20:0xC"};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sql_snapshot snapshot;
        struct error err;

        if (sql_snapshot_parse(&snapshot, cases[i], &err))
            fail_msg("accepted \"%s\"", cases[i]);
        assert_int_equal(err.kind, ERROR_INPUT);
    }
}

static void expect_sql_visible(const char *text, const uint32_t *xids, const char *answers)
{
    struct sql_snapshot snapshot;

    assert_true(sql_snapshot_parse(&snapshot, text, &(struct error){0}));
    for (size_t i = 0; answers[i] != '\0'; i++)
        assert_int_equal(sql_snapshot_visible(&snapshot, xids[i]), answers[i] == 't');
    free(snapshot.xip);
}

UNIT_TEST(pg_visible_in_snapshot_gives_the_servers_answers)
{
    expect_sql_visible("745:760:746,748", XIDS(744, 745, 746, 747, 748, 750, 759, 760), "ttftfttf");
    expect_sql_visible("570112:570120:570115", XIDS(570112, 570115, 570120), "tff");
}

UNIT_TEST(text_crosses_the_wrap_both_ways)
{
    struct sql_snapshot wide;
    struct snapshot narrow;
    struct error err;

    assert_true(sql_snapshot_widen(&wide, &(struct snapshot){4294967290, 10, XIP(4, 4294967290)},
                                   (UINT64_C(1) << 32) + 12, &err));
    char *text = sql_snapshot_format(&wide);

    assert_string_equal(text, "4294967290:4294967306:4294967290,4294967300");
    assert_true(sql_snapshot_narrow(&narrow, &wide, &err));
    assert_true(narrow.xmin == 4294967290 && narrow.xmax == 10 && narrow.overflowed);
    assert_int_equal(narrow.xip_count, 2);
    assert_int_equal(narrow.xip[1], 4);
    snapshot_free(&narrow);
    wide.xmax = wide.xmin + (1u << 31);
    assert_false(sql_snapshot_narrow(&narrow, &wide, &err));
    free(text);
    free(wide.xip);
}

static void expect_file(const char *text, struct snapshot expected)
{
    struct snapshot snapshot;
    struct error err;

    if (!snapshot_file_parse(&snapshot, text, strlen(text), &err))
        fail_msg("%s", err.message);
    assert_true(snapshot.xmin == expected.xmin && snapshot.xmax == expected.xmax);
    assert_true(snapshot.overflowed == expected.overflowed && snapshot.in_recovery == expected.in_recovery);
    assert_int_equal(snapshot.xip_count, expected.xip_count);
    assert_int_equal(snapshot.subxip_count, expected.subxip_count);
    assert_memory_equal(snapshot.xip, expected.xip, expected.xip_count * sizeof *expected.xip);
    assert_memory_equal(snapshot.subxip, expected.subxip, expected.subxip_count * sizeof *expected.subxip);
    snapshot_free(&snapshot);
}

UNIT_TEST(exported_files_parse_in_both_forms)
{
    expect_file(WINDOW "xcnt:2\nxip:55\nxip:50\nsof:0\nsxcnt:2\nsxp:70\nsxp:56\nrec:0\n",
                (struct snapshot){50, 60, XIP(55, 50), SUBXIP(70, 56)});
    expect_file(WINDOW "xcnt:1\nxip:50\nsof:1\nrec:0\n",
                (struct snapshot){50, 60, XIP(50), .overflowed = true});
    expect_file(WINDOW "xcnt:1\nxip:50\nsof:1\nsxcnt:0\nrec:0\n",
                (struct snapshot){50, 60, XIP(50), .overflowed = true});
    expect_file(WINDOW "xcnt:0\nsof:1\nsxcnt:1\nsxp:50\nrec:1\n",
                (struct snapshot){50, 60, SUBXIP(50), .overflowed = true, .in_recovery = true});
    expect_file("\xEF\xBB\xBF" PREAMBLE
                "XMIN : 50 \r\n\r\nxmax:60\r\nxcnt:1\r\nxip:50\r\nsof:0\r\nsxcnt:0\r\nrec:0",
                (struct snapshot){50, 60, XIP(50)});
}

UNIT_TEST(malformed_files_are_refused_by_line)
{
    static const char *const cases[][2] = {
        {"", "line 1: expected \"vxid:\""},
        {PREAMBLE "xmin:2\n", "line 6: xmin must be"},
        {PREAMBLE "xmin:4294967296\n", "line 6: xmin must be"},
        {PREAMBLE "xmin:60\nxmax:50\n", "line 7: xmax 50 precedes"},
        {WINDOW "xcnt:-1\n", "line 8: xcnt must be"},
        {WINDOW "xcnt:2\nxip:50\nsof:0\n", "line 10: expected \"xip:\""},
        {WINDOW "xcnt:0\nxip:50\n", "line 9: expected \"sof:\""},
        {WINDOW "xcnt:1\nxip:60\n", "line 9: xip 60 is outside"},
        {WINDOW "xcnt:0\nsof:0\nrec:0\n", "line 10: expected \"sxcnt:\""},
        {WINDOW "xcnt:0\nsof:0\nsxcnt:0\n", "the file ends"},
        {WINDOW "xcnt:0\nsof:0\nsxcnt:0\nrec:0\nmore\n", "line 12: unexpected text"},
        {WINDOW "xcnt:0\nsof:1\nrec:1\n", "lost its running XIDs"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct snapshot snapshot;
        struct error err;

        assert_false(snapshot_file_parse(&snapshot, cases[i][0], strlen(cases[i][0]), &err));
        if (err.kind != ERROR_INPUT || strstr(err.message, cases[i][1]) == NULL)
            fail_msg("expected '%s' in '%s'", cases[i][1], err.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_window_and_xip_decide),
        cmocka_unit_test(sub_xids_come_from_subxip_or_from_pg_subtrans),
        cmocka_unit_test(text_that_the_server_accepts_is_accepted),
        cmocka_unit_test(text_that_the_server_rejects_is_rejected),
        cmocka_unit_test(pg_visible_in_snapshot_gives_the_servers_answers),
        cmocka_unit_test(text_crosses_the_wrap_both_ways),
        cmocka_unit_test(exported_files_parse_in_both_forms),
        cmocka_unit_test(malformed_files_are_refused_by_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
