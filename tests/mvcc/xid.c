#include "world.h"

#define EPOCH (UINT64_C(1) << 32)

UNIT_TEST(order_is_modulo_2_32)
{
    assert_true(xid_precedes(50, 100));
    assert_true(xid_precedes(100, 150) && !xid_precedes(150, 100));
    assert_true(xid_precedes(3000000000, 100));
    assert_false(xid_precedes(100, 100));
    assert_true(xid_precedes(4294967295, 3) && xid_at_or_after(3, 4294967295));
    assert_true(xid_precedes(100, 100 + (1u << 31)) && xid_precedes(100 + (1u << 31), 100));
}

UNIT_TEST(special_xids_are_older_than_all)
{
    for (uint32_t special = XID_INVALID; special < XID_FIRST_NORMAL; special++) {
        assert_true(xid_precedes(special, 4294967295) && xid_precedes(special, special + 1));
        assert_false(xid_precedes(4294967295, special));
    }
}

UNIT_TEST(the_successor_skips_special_xids)
{
    assert_int_equal(xid_next(100), 101);
    assert_int_equal(xid_next(4294967295), 3);
    assert_int_equal(full_xid_next(4294967295), 4294967299);
}

UNIT_TEST(widening_takes_the_epoch_of_the_next_xid)
{
    assert_int_equal(xid_widen(100, 5 * EPOCH + 100), 5 * EPOCH + 100);
    assert_int_equal(xid_widen(101, 5 * EPOCH + 100), 4 * EPOCH + 101);
    assert_int_equal(xid_widen(XID_FROZEN, 5 * EPOCH + 100), XID_FROZEN);
    assert_int_equal(xid_widen(200, 100), 200);
}

UNIT_TEST(limits_follow_the_oldest_unfrozen_xid)
{
    assert_int_equal(xid_before_wraparound(412349812, 40000000), 2519833459);
    assert_int_equal(xid_before_wraparound(412349812, XID_STOP_MARGIN), 2556833459);
    assert_int_equal(xid_before_wraparound(412349812, 0), 2559833459);
}

UNIT_TEST(a_limit_steps_off_the_special_xids)
{
    assert_int_equal(xid_before_wraparound(2147483649, 0), 3);
    assert_int_equal(xid_before_wraparound(2147483649 + 3000000, XID_STOP_MARGIN), 4294967293);
    assert_int_equal(xid_before_wraparound(2147483651 + 40000000, 40000000), 4294967295);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_is_modulo_2_32),
        cmocka_unit_test(special_xids_are_older_than_all),
        cmocka_unit_test(the_successor_skips_special_xids),
        cmocka_unit_test(widening_takes_the_epoch_of_the_next_xid),
        cmocka_unit_test(limits_follow_the_oldest_unfrozen_xid),
        cmocka_unit_test(a_limit_steps_off_the_special_xids),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
