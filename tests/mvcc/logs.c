#include <stdlib.h>

#include "world.h"

#define MEMBERS(...)                                                                                         \
    (const struct multi_member[]){__VA_ARGS__}, COUNT_OF(((const struct multi_member[]){__VA_ARGS__}))

static void expect_position(uint32_t xid, uint32_t segment, uint32_t byte, unsigned shift)
{
    static uint8_t file[SLRU_SEGMENT_BYTES];

    assert_int_equal(log_segment_of(LOG_CLOG, xid), segment);
    clog_record(file, segment * SLRU_SEGMENT_BYTES * 4, xid, XACT_SUB_COMMITTED);
    assert_int_equal(file[byte], 3u << shift);
}

UNIT_TEST(clog_positions_are_the_servers)
{
    expect_position(75, 0, 18, 6);
    expect_position(570113, 0, 142528, 2);
    expect_position(412349812, 0x189, 64861, 0);
}

/* 'y', 'n', or the digit of the fault. */
static int did_commit(const struct xact_logs *logs, uint32_t xid, uint32_t floor)
{
    struct fault fault = {0};
    const bool committed = xid_did_commit(logs, xid, floor, &fault);

    return fault.kind != FAULT_NONE ? '0' + (int)fault.kind : committed ? 'y' : 'n';
}

UNIT_TEST(the_lowest_xid_has_the_lowest_bits)
{
    struct world *world = world_reset();

    world->clog[25] = 0xE4;
    for (uint32_t status = 0; status < 4; status++) {
        assert_int_equal(clog_status(&world->logs.clog, 100 + status), status);
        assert_int_equal(did_commit(&world->logs, 100 + status, 3), "nynn"[status]);
    }
}

UNIT_TEST(special_xids_need_no_clog)
{
    const struct xact_logs none = {0};

    for (uint32_t xid = 0; xid < XID_FIRST_NORMAL; xid++)
        assert_int_equal(did_commit(&none, xid, 3), "nyy"[xid]);
    assert_int_equal(did_commit(&none, 3, 3), '0' + FAULT_CLOG_MISSING);
}

UNIT_TEST(a_stretch_of_clog_may_cross_the_wrap_and_have_gaps)
{
    static uint8_t bits[3 * SLRU_PAGE_BYTES];
    const uint32_t first = -CLOG_XIDS_PER_PAGE * 2;
    const struct xact_logs logs = {.clog = {bits, first, 3, (const bool[]){true, false, true}}};

    clog_record(bits, first, first, XACT_COMMITTED);
    clog_record(bits, first, 3, XACT_COMMITTED);
    assert_int_equal(did_commit(&logs, first, 3), 'y');
    assert_int_equal(did_commit(&logs, 3, 3), 'y');
    assert_int_equal(did_commit(&logs, first - 1, 3), '0' + FAULT_CLOG_MISSING);
    assert_int_equal(did_commit(&logs, UINT32_MAX, 3), '0' + FAULT_CLOG_MISSING);
    assert_int_equal(did_commit(&logs, CLOG_XIDS_PER_PAGE, 3), '0' + FAULT_CLOG_MISSING);
}

UNIT_TEST(a_sub_committed_xid_follows_its_parent)
{
    struct world *world = world_reset();

    for (uint32_t xid = 101; xid <= 103; xid++)
        world_end(world, xid, XACT_SUB_COMMITTED);
    world_set_parent(world, 101, 100);
    world_set_parent(world, 102, 101);
    assert_int_equal(did_commit(&world->logs, 102, 100), 'n');
    world_end(world, 100, XACT_COMMITTED);
    assert_int_equal(did_commit(&world->logs, 102, 100), 'y');
    assert_int_equal(did_commit(&world->logs, 102, 101), 'y');
    assert_int_equal(did_commit(&world->logs, 102, 102), 'n');
    assert_int_equal(did_commit(&world->logs, 103, 100), 'n');
    world_set_parent(world, 101, 102);
    assert_int_equal(did_commit(&world->logs, 102, 100), '0' + FAULT_SUBTRANS_CYCLE);
    world->logs.subtrans.segment_count = 0;
    assert_int_equal(did_commit(&world->logs, 102, 100), '0' + FAULT_SUBTRANS_MISSING);
}

static void expect_updater(const struct multixacts *multis, uint32_t multi, uint32_t xid)
{
    struct fault fault = {0};

    assert_int_equal(multi_updater(multis, multi, &fault), xid);
    assert_int_equal(fault.kind, FAULT_NONE);
}

static void expect_fault(const struct multixacts *multis, uint32_t multi, const char *start)
{
    struct fault fault = {0};
    struct error err;

    multi_updater(multis, multi, &fault);
    assert_int_not_equal(fault.kind, FAULT_NONE);
    fault_explain(&fault, &err);
    if (strncmp(err.message, start, strlen(start)) != 0)
        fail_msg("expected '%s' to start '%s'", start, err.message);
}

UNIT_TEST(members_come_in_groups_of_four)
{
    const struct member_position last = multi_member_locate(1635);
    const struct member_position next = multi_member_locate(1637);

    assert_true(last.page == 0 && last.status_byte == 8163 && last.xid_byte == 8176);
    assert_true(next.page == 1 && next.status_byte == 1 && next.xid_byte == 8);
}

UNIT_TEST(the_updater_may_be_any_member)
{
    struct world *world = world_reset();
    struct multixacts *multis = &world->logs.multis;

    world_add_multi(world, MEMBERS({10, MEMBER_UPDATE}, {11, MEMBER_KEY_SHARE}));
    world_add_multi(world, MEMBERS({12, MEMBER_FOR_UPDATE}, {0, MEMBER_UPDATE}, {13, MEMBER_NO_KEY_UPDATE}));
    world_add_multi(world, MEMBERS({14, MEMBER_SHARE}, {15, MEMBER_FOR_NO_KEY_UPDATE}));
    world_add_multi(world, MEMBERS({16, MEMBER_KEY_SHARE}, {17, MEMBER_NO_KEY_UPDATE}));
    expect_updater(multis, 1, 10);
    expect_updater(multis, 2, 13);
    expect_fault(multis, 3, "pg_multixact/members/0000 is stale or corrupt");
    expect_updater(multis, 4, 17);

    /* Without the counters, the newest list ends where the written members do. */
    multis->next_id = multis->next_offset = 0;
    expect_updater(multis, 4, 17);
    world->members[multi_member_locate(9).status_byte] = MEMBER_SHARE;
    expect_fault(multis, 4, "pg_multixact/members/0000 is stale or corrupt");
}

UNIT_TEST(damaged_multixacts_are_faults)
{
    struct world *world = world_reset();
    struct multixacts *multis = &world->logs.multis;

    world_add_multi(world, MEMBERS({10, 6}, {11, MEMBER_UPDATE}));
    expect_fault(multis, 1, "pg_multixact/members/0000 is stale or corrupt");
    expect_fault(multis, 0, "pg_multixact/offsets/0000 is stale or corrupt");
    expect_fault(multis, 2, "pg_multixact/offsets/0000 is stale or corrupt");
    expect_fault(multis, 0x1A0000, "pg_multixact/offsets/001A is missing");
    multis->members.segment_count = 0;
    expect_fault(multis, 1, "pg_multixact/members/0000 is missing");
}

/* A log with page 0, and with the last page before its IDs wrap. */
static struct slru both_ends(uint8_t *first, uint8_t *last_segment, uint32_t last_page)
{
    const uint32_t count = last_page / SLRU_PAGES_PER_SEGMENT + 1;
    struct slru_segment *segments = calloc(count, sizeof *segments);

    segments[0] = (struct slru_segment){first, 1};
    segments[count - 1] = (struct slru_segment){last_segment, last_page % SLRU_PAGES_PER_SEGMENT + 1};
    return (struct slru){segments, count};
}

UNIT_TEST(ids_and_members_wrap)
{
    static uint8_t offsets[SLRU_SEGMENT_BYTES];
    static uint8_t members[SLRU_SEGMENT_BYTES];
    struct world *world = world_reset();
    const struct member_position last = multi_member_locate(UINT32_MAX);
    const struct multixacts multis = {
        .offsets = both_ends(world->offsets, offsets, UINT32_MAX / MULTI_OFFSETS_PER_PAGE),
        .members = both_ends(world->members, members, last.page)};

    store_u32(offsets + sizeof offsets - 4, UINT32_MAX);
    store_u32(members + last.page % SLRU_PAGES_PER_SEGMENT * SLRU_PAGE_BYTES + last.xid_byte, 20);
    world_add_multi(world, MEMBERS({21, MEMBER_UPDATE}));
    store_u32(world->offsets + 4, 2);
    expect_updater(&multis, UINT32_MAX, 21);
    store_u32(world->offsets + 4, 0);
    expect_updater(&multis, UINT32_MAX, 21);
    store_u32(world->offsets + 4, 1);
    expect_fault(&multis, UINT32_MAX, "pg_multixact/members/14078 is stale or corrupt");
    free((void *)multis.offsets.segments);
    free((void *)multis.members.segments);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clog_positions_are_the_servers),
        cmocka_unit_test(the_lowest_xid_has_the_lowest_bits),
        cmocka_unit_test(special_xids_need_no_clog),
        cmocka_unit_test(a_stretch_of_clog_may_cross_the_wrap_and_have_gaps),
        cmocka_unit_test(a_sub_committed_xid_follows_its_parent),
        cmocka_unit_test(members_come_in_groups_of_four),
        cmocka_unit_test(the_updater_may_be_any_member),
        cmocka_unit_test(damaged_multixacts_are_faults),
        cmocka_unit_test(ids_and_members_wrap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
