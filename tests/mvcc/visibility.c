/* Infomasks are written as numbers, as a server shows them, so that a wrong constant cannot hide. */
#include "mvcc/vacuum.h"
#include "workloads/page_builder.h"
#include "world.h"

#define SEEN true
#define HIDDEN false

/* RUNNING has committed since the snapshot, so only the snapshot can hide it. */
enum {
    COMMITTED = 40,
    ABORTED,
    CRASHED,
    RUNNING = 50,
    OWN,
    OWN_SUB,
    OWN_ROLLED_BACK,
    XMAX = 60,
};

enum {
    MULTI_COMMITTED = 1,
    MULTI_ABORTED,
    MULTI_RUNNING,
    MULTI_OWN,
    MULTI_ROLLED_BACK,
};

enum {
    EARLIER = 4,
    NOW,
};

struct row {
    const char *rule;
    struct header header;
    bool visible;
    unsigned hints;
};

static void expect_scan(const struct reader *reader, struct row row)
{
    uint8_t page[PAGE_BYTES];
    uint16_t lines[PAGE_LINES_ROOM];

    page_init(page);
    const uint8_t *tuple = page_add(page, row.header);
    const int found = page_visible_lines(reader, page, lines, &(struct fault){0});

    if (found != row.visible || tuple_infomask(tuple) != (row.header.infomask | row.hints))
        fail_msg("%s: found %d, with infomask 0x%04X", row.rule, found, tuple_infomask(tuple));
}

static const struct reader *writing_reader(void)
{
    static const uint32_t xip[] = {RUNNING};
    static const uint32_t own[] = {OWN, OWN_SUB};
    static const struct combo_command combos[] = {{1, EARLIER}, {EARLIER, NOW}, {NOW, NOW + 1}};
    static const struct snapshot snapshot = {.xmin = RUNNING, .xmax = XMAX, .xip = xip, .xip_count = 1};
    static const uint32_t updaters[] = {COMMITTED, ABORTED, RUNNING, OWN_SUB, OWN_ROLLED_BACK};
    static struct reader reader;
    struct world *world = world_reset();

    world_end(world, COMMITTED, XACT_COMMITTED);
    world_end(world, RUNNING, XACT_COMMITTED);
    world_end(world, XMAX, XACT_COMMITTED);
    world_end(world, ABORTED, XACT_ABORTED);
    world_end(world, OWN_ROLLED_BACK, XACT_ABORTED);
    for (size_t i = 0; i < COUNT_OF(updaters); i++)
        world_add_multi(
            world, (struct multi_member[]){{COMMITTED, MEMBER_KEY_SHARE}, {updaters[i], MEMBER_UPDATE}}, 2);
    reader = (struct reader){&snapshot, &world->logs, {own, COUNT_OF(own), NOW, combos, COUNT_OF(combos)}};
    return &reader;
}

static void expect_rows(const struct row *rows, size_t count)
{
    const struct reader *reader = writing_reader();

    for (size_t i = 0; i < count; i++)
        expect_scan(reader, rows[i]);
}

UNIT_TEST(the_inserter_is_judged_first)
{
    static const struct row rows[] = {
        {"frozen", {XMAX, 0, 0x0B00, 0}, SEEN, 0},
        {"frozen, then deleted", {ABORTED, COMMITTED, 0x0300, 0}, HIDDEN, 0x0400},
        {"frozen before 9.4", {XID_FROZEN, 0, 0x0800, 0}, SEEN, 0x0100},
        {"bootstrap", {XID_BOOTSTRAP, 0, 0x0800, 0}, SEEN, 0x0100},
        {"hinted committed", {CRASHED, 0, 0x0900, 0}, SEEN, 0},
        {"hinted committed, but running", {RUNNING, 0, 0x0900, 0}, HIDDEN, 0},
        {"hinted aborted", {COMMITTED, 0, 0x0A00, 0}, HIDDEN, 0},
        {"moved off by the reader", {COMMITTED, 0, 0x4800, OWN}, HIDDEN, 0},
        {"moved off, running", {ABORTED, 0, 0x4800, RUNNING}, SEEN, 0},
        {"moved off, committed", {COMMITTED, 0, 0x4800, COMMITTED}, HIDDEN, 0x0200},
        {"moved off, aborted", {ABORTED, 0, 0x4800, ABORTED}, SEEN, 0x0100},
        {"moved in by the reader", {ABORTED, 0, 0x8800, OWN}, SEEN, 0},
        {"moved in, running", {COMMITTED, 0, 0x8800, RUNNING}, HIDDEN, 0},
        {"moved in, committed", {ABORTED, 0, 0x8800, COMMITTED}, SEEN, 0x0100},
        {"moved in, aborted", {COMMITTED, 0, 0x8800, ABORTED}, HIDDEN, 0x0200},
        {"own, earlier", {OWN_SUB, 0, 0x0800, EARLIER}, SEEN, 0},
        {"own, this command", {OWN, 0, 0x0800, NOW}, HIDDEN, 0},
        {"own, rolled back", {OWN_ROLLED_BACK, 0, 0x0800, EARLIER}, HIDDEN, 0x0200},
        {"running", {RUNNING, COMMITTED, 0, 0}, HIDDEN, 0},
        {"at xmax", {XMAX, 0, 0x0800, 0}, HIDDEN, 0},
        {"committed", {COMMITTED, 0, 0x0800, 0}, SEEN, 0x0100},
        {"aborted", {ABORTED, COMMITTED, 0, 0}, HIDDEN, 0x0200},
        {"crashed", {CRASHED, 0, 0x0800, 0}, HIDDEN, 0x0200},
        {"killed speculative insert", {XID_INVALID, 0, 0x0800, 0}, HIDDEN, 0x0200},
    };

    expect_rows(rows, COUNT_OF(rows));
}

UNIT_TEST(then_the_deleter)
{
    static const struct row rows[] = {
        {"hinted invalid", {COMMITTED, COMMITTED, 0x0900, 0}, SEEN, 0},
        {"lock only", {COMMITTED, COMMITTED, 0x01C0, 0}, SEEN, 0},
        {"lock from before 9.3", {COMMITTED, COMMITTED, 0x0140, 0}, SEEN, 0},
        {"share bits without lock-only", {COMMITTED, COMMITTED, 0x0150, 0}, HIDDEN, 0x0400},
        {"multi of lockers, long gone", {COMMITTED, 999999, 0x1190, 0}, SEEN, 0},
        {"multi, own, earlier", {COMMITTED, MULTI_OWN, 0x1140, EARLIER}, HIDDEN, 0},
        {"multi, own, this command", {COMMITTED, MULTI_OWN, 0x1140, NOW}, SEEN, 0},
        {"multi, running", {COMMITTED, MULTI_RUNNING, 0x1140, 0}, SEEN, 0},
        {"multi, committed", {COMMITTED, MULTI_COMMITTED, 0x1140, 0}, HIDDEN, 0},
        {"multi, aborted", {COMMITTED, MULTI_ABORTED, 0x1140, 0}, SEEN, 0},
        {"multi ignores a commit hint", {COMMITTED, MULTI_ABORTED, 0x1540, 0}, SEEN, 0},
        {"hinted committed", {COMMITTED, CRASHED, 0x0500, 0}, HIDDEN, 0},
        {"hinted committed, but running", {COMMITTED, RUNNING, 0x0500, 0}, SEEN, 0},
        {"own, earlier", {COMMITTED, OWN, 0x0100, EARLIER}, HIDDEN, 0},
        {"own, this command", {COMMITTED, OWN_SUB, 0x0100, NOW}, SEEN, 0},
        {"running", {COMMITTED, RUNNING, 0x0100, 0}, SEEN, 0},
        {"committed", {COMMITTED, COMMITTED, 0, 0}, HIDDEN, 0x0500},
        {"aborted", {COMMITTED, ABORTED, 0, 0}, SEEN, 0x0900},
        {"crashed", {COMMITTED, CRASHED, 0x0100, 0}, SEEN, 0x0800},
    };

    expect_rows(rows, COUNT_OF(rows));
}

UNIT_TEST(an_own_insert_has_its_own_rules)
{
    static const struct row rows[] = {
        {"hinted invalid", {OWN, OWN, 0x0800, EARLIER}, SEEN, 0},
        {"lock only", {OWN, OWN_SUB, 0x00C0, EARLIER}, SEEN, 0},
        {"multi, rolled back", {OWN, MULTI_ROLLED_BACK, 0x1060, 0}, SEEN, 0},
        {"multi, earlier", {OWN, MULTI_OWN, 0x1060, 0}, HIDDEN, 0},
        {"multi, this command", {OWN, MULTI_OWN, 0x1060, 1}, SEEN, 0},
        {"rolled back", {OWN, OWN_ROLLED_BACK, 0x0020, 0}, SEEN, 0x0800},
        {"deleted earlier", {OWN, OWN_SUB, 0x0020, 0}, HIDDEN, 0},
        {"deleted by this command", {OWN, OWN, 0x0020, 1}, SEEN, 0},
        {"inserted by this command", {OWN, OWN, 0x0020, 2}, HIDDEN, 0},
    };
    uint8_t page[PAGE_BYTES];
    struct fault fault = {0};

    expect_rows(rows, COUNT_OF(rows));
    page_init(page);
    tuple_judge(writing_reader(), page_add(page, (struct header){OWN, OWN, 0x0020, 3}), &fault);
    assert_int_equal(fault.kind, FAULT_COMBO_UNKNOWN);
}

static void expect(const struct world *world, struct snapshot snapshot, struct header header, bool visible,
                   unsigned infomask)
{
    expect_scan(&(struct reader){.snapshot = &snapshot, .logs = &world->logs},
                (struct row){"example", header, visible, infomask});
}

static struct snapshot nobody_running(uint32_t xmax)
{
    return (struct snapshot){.xmin = xmax, .xmax = xmax};
}

UNIT_TEST(finished_does_not_mean_committed)
{
    struct world *world = world_reset();
    const struct snapshot snapshot = {50, 60, XIP(50, 51)};

    world_end(world, 55, XACT_COMMITTED);
    expect(world, snapshot, (struct header){55, 0, 0x0800, 0}, SEEN, 0x0900);
    world_end(world, 55, XACT_ABORTED);
    expect(world, snapshot, (struct header){55, 0, 0x0800, 0}, HIDDEN, 0x0A00);
    world_end(world, 51, XACT_COMMITTED);
    expect(world, snapshot, (struct header){51, 0, 0x0800, 0}, HIDDEN, 0x0800);
}

UNIT_TEST(one_version_of_a_balance_is_seen)
{
    static const struct header versions[] = {{50, 75, 0, 0}, {75, 90, 0x2000, 0}, {90, 0, 0x2800, 0}};
    static const struct {
        enum xact_status last_update;
        uint32_t xmax;
        size_t own_count;
        size_t seen;
        unsigned masks[3];
    } readers[] = {
        {XACT_UNRECORDED, 90, 0, 1, {0x0500, 0x2100, 0x2800}},
        {XACT_UNRECORDED, 90, 1, 2, {0x0500, 0x2100, 0x2800}},
        {XACT_COMMITTED, 91, 0, 2, {0x0500, 0x2500, 0x2900}},
        {XACT_ABORTED, 91, 0, 1, {0x0500, 0x2900, 0x2A00}},
    };
    struct world *world = world_reset();

    world_end(world, 50, XACT_COMMITTED);
    world_end(world, 75, XACT_COMMITTED);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const struct snapshot snapshot = nobody_running(readers[i].xmax);
        const struct reader reader = {
            &snapshot, &world->logs, {.xids = XIDS(90), .xid_count = readers[i].own_count, .command = 1}};

        world_end(world, 90, readers[i].last_update);
        for (size_t v = 0; v < COUNT_OF(versions); v++)
            expect_scan(&reader,
                        (struct row){"balance", versions[v], v == readers[i].seen, readers[i].masks[v]});
    }
}

UNIT_TEST(hints_do_not_change_an_old_snapshots_view)
{
    struct world *world = world_reset();
    const struct snapshot older[] = {nobody_running(764), {763, 765, XIP(764)}};

    world_end(world, 763, XACT_COMMITTED);
    world_end(world, 764, XACT_COMMITTED);
    expect(world, nobody_running(765), (struct header){763, 764, 0, 0}, HIDDEN, 0x0500);
    expect(world, nobody_running(765), (struct header){764, 0, 0x2800, 0}, SEEN, 0x2900);
    for (size_t i = 0; i < COUNT_OF(older); i++) {
        expect(world, older[i], (struct header){763, 764, 0, 0}, SEEN, 0x0100);
        expect(world, older[i], (struct header){763, 764, 0x0500, 0}, SEEN, 0x0500);
        expect(world, older[i], (struct header){764, 0, 0x2900, 0}, HIDDEN, 0x2900);
    }
}

UNIT_TEST(a_row_is_locked_and_then_updated)
{
    struct world *world = world_reset();
    const uint32_t multi = world_add_multi(
        world, (struct multi_member[]){{787, MEMBER_KEY_SHARE}, {788, MEMBER_NO_KEY_UPDATE}}, 2);

    for (uint32_t xid = 786; xid <= 788; xid++)
        world_end(world, xid, XACT_COMMITTED);
    expect(world, nobody_running(787), (struct header){786, 0, 0x0800, 0}, SEEN, 0x0900);
    for (uint32_t xmax = 787; xmax <= 789; xmax++) {
        expect(world, nobody_running(xmax), (struct header){786, 787, 0x0190, 0}, SEEN, 0x0190);
        expect(world, nobody_running(xmax), (struct header){786, multi, 0x1140, 0}, xmax < 789, 0x1140);
    }
    expect(world, nobody_running(789), (struct header){788, 787, 0x2090, 0}, SEEN, 0x2190);
}

UNIT_TEST(only_a_frozen_row_survives_half_the_ring)
{
    struct world *world = world_reset();

    world_end(world, 762, XACT_COMMITTED);
    world_end(world, 763, XACT_ABORTED);
    expect(world, nobody_running(764), (struct header){762, 0, 0x0802, 0}, SEEN, 0x0902);
    expect(world, nobody_running(764), (struct header){762, 0, 0x0B02, 0}, SEEN, 0x0B02);
    expect(world, nobody_running(764), (struct header){763, 0, 0x0802, 0}, HIDDEN, 0x0A02);
    expect(world, nobody_running(2200000000), (struct header){500, 0, 0x0B00, 0}, SEEN, 0x0B00);
    expect(world, nobody_running(2200000000), (struct header){500, 0, 0x0900, 0}, HIDDEN, 0x0900);
}

static unsigned classify(const struct reader *reader, uint32_t cutoff, struct header header)
{
    uint8_t page[PAGE_BYTES];
    uint8_t answers[PAGE_LINES_ROOM];

    page_init(page);
    page_add(page, header);
    assert_int_equal(page_vacuum_answers(reader, (struct vacuum_cutoffs){cutoff, cutoff}, page, answers,
                                         &(struct fault){0}),
                     1);
    return answers[0];
}

UNIT_TEST(the_horizon_holds_back_deleted_rows)
{
    static const uint32_t deleters[] = {499, 500, 501, 900};
    struct world *world = world_reset();
    const struct snapshot snapshot = nobody_running(901);
    const struct reader reader = {.snapshot = &snapshot, .logs = &world->logs};

    for (size_t i = 0; i < COUNT_OF(deleters); i++) {
        const struct header header = {400, deleters[i], 0x0300, 0};

        world_end(world, deleters[i], XACT_COMMITTED);
        assert_int_equal(classify(&reader, 500, header), i == 0 ? VACUUM_DEAD : VACUUM_RECENTLY_DEAD);
        assert_int_equal(classify(&reader, 901, header), VACUUM_DEAD);
    }
}

UNIT_TEST(vacuum_has_five_classes)
{
    static const struct {
        struct header header;
        unsigned answer;
    } rows[] = {
        {{ABORTED, 0, 0x0800, 0}, VACUUM_DEAD},
        {{CRASHED, 0, 0x0800, 0}, VACUUM_DEAD},
        {{COMMITTED, MULTI_COMMITTED, 0x1140, 0}, VACUUM_DEAD},
        {{COMMITTED, 0, 0x0B00, 0}, VACUUM_LIVE},
        {{COMMITTED, CRASHED, 0, 0}, VACUUM_LIVE | VACUUM_FREEZABLE},
        {{COMMITTED, RUNNING, 0x0190, 0}, VACUUM_LIVE | VACUUM_FREEZABLE},
        {{RUNNING, 0, 0x0900, 0}, VACUUM_LIVE},
        {{COMMITTED, RUNNING, 0x0700, 0}, VACUUM_RECENTLY_DEAD},
        {{RUNNING, RUNNING, 0, 0}, VACUUM_INSERT_IN_PROGRESS},
        {{OWN, OWN_ROLLED_BACK, 0, 0}, VACUUM_INSERT_IN_PROGRESS},
        {{OWN, OWN_SUB, 0, 0}, VACUUM_DELETE_IN_PROGRESS},
        {{COMMITTED, MULTI_RUNNING, 0x1340, 0}, VACUUM_DELETE_IN_PROGRESS},
    };
    const struct reader *reader = writing_reader();

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (classify(reader, RUNNING, rows[i].header) != rows[i].answer)
            fail_msg("row %zu is class %u", i, classify(reader, RUNNING, rows[i].header));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_inserter_is_judged_first),
        cmocka_unit_test(then_the_deleter),
        cmocka_unit_test(an_own_insert_has_its_own_rules),
        cmocka_unit_test(finished_does_not_mean_committed),
        cmocka_unit_test(one_version_of_a_balance_is_seen),
        cmocka_unit_test(hints_do_not_change_an_old_snapshots_view),
        cmocka_unit_test(a_row_is_locked_and_then_updated),
        cmocka_unit_test(only_a_frozen_row_survives_half_the_ring),
        cmocka_unit_test(the_horizon_holds_back_deleted_rows),
        cmocka_unit_test(vacuum_has_five_classes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
