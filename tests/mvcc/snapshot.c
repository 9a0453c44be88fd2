#include <string.h>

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

static void expect_snapshot(struct snapshot snapshot, struct snapshot expected)
{
    assert_true(snapshot.xmin == expected.xmin && snapshot.xmax == expected.xmax);
    assert_true(snapshot.overflowed == expected.overflowed && snapshot.in_recovery == expected.in_recovery);
    assert_int_equal(snapshot.xip_count, expected.xip_count);
    assert_int_equal(snapshot.subxip_count, expected.subxip_count);
    assert_memory_equal(snapshot.xip, expected.xip, expected.xip_count * sizeof *expected.xip);
    assert_memory_equal(snapshot.subxip, expected.subxip, expected.subxip_count * sizeof *expected.subxip);
    snapshot_free(&snapshot);
}

static void expect_text(const char *text, struct snapshot expected)
{
    struct snapshot snapshot;
    struct error err;

    if (!snapshot_text_parse(&snapshot, text, &err))
        fail_msg("%s: %s", text, err.message);
    expected.overflowed = true;
    expect_snapshot(snapshot, expected);
}

UNIT_TEST(text_that_the_server_accepts_is_accepted)
{
    expect_text("10:20:", (struct snapshot){.xmin = 10, .xmax = 20});
    expect_text("10:10:", (struct snapshot){.xmin = 10, .xmax = 10});
    expect_text("10:20:12,14", (struct snapshot){10, 20, XIP(12, 14)});
    expect_text("10:20:12,12,14,14", (struct snapshot){10, 20, XIP(12, 14)});
    expect_text("10:20:12,", (struct snapshot){10, 20, XIP(12)});
    expect_text(" 10: +20: 12,+14", (struct snapshot){10, 20, XIP(12, 14)});
    expect_text("4294967290:4294967306:4294967290,4294967297,4294967300",
                (struct snapshot){4294967290, 10, XIP(4294967290, 4)});
}

static void expect_rejected(const char *const *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct snapshot snapshot;
        struct error err;

        if (snapshot_text_parse(&snapshot, cases[i], &err))
            fail_msg("accepted \"%s\"", cases[i]);
        assert_int_equal(err.kind, ERROR_INPUT);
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

    expect_rejected(cases, COUNT_OF(cases));
}

UNIT_TEST(text_of_a_snapshot_that_no_server_could_take_is_rejected)
{
    static const char *const cases[] = {"2:20:", "10:2147483658:", "10:-1:", "10:99999999999999999999999:"};

    expect_rejected(cases, COUNT_OF(cases));
}

static void expect_file(const char *text, struct snapshot expected)
{
    struct snapshot snapshot;
    struct error err;

    if (!snapshot_file_parse(&snapshot, text, strlen(text), &err))
        fail_msg("%s", err.message);
    expect_snapshot(snapshot, expected);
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
        cmocka_unit_test(text_of_a_snapshot_that_no_server_could_take_is_rejected),
        cmocka_unit_test(exported_files_parse_in_both_forms),
        cmocka_unit_test(malformed_files_are_refused_by_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
