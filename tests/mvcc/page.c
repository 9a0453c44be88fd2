#include "workloads/page_builder.h"
#include "world.h"

#define FIRST_TUPLE_AT (PAGE_BYTES - TUPLE_MIN_BYTES)
#define LINE_AT(line) (PAGE_HEADER_BYTES + 4 * ((line)-1))

static uint8_t page[PAGE_BYTES];

static unsigned rows_that_fit(unsigned length)
{
    page_init(page);
    while (page_append(page, length) != NULL)
        continue;
    assert_true(page_check(page, &(struct error){0}));
    return page_line_count(page);
}

UNIT_TEST(a_page_holds_as_many_rows_as_the_servers)
{
    assert_int_equal(rows_that_fit(24), 291);
    assert_int_equal(rows_that_fit(36), 185);
    assert_int_equal(rows_that_fit(8160), 1);
}

UNIT_TEST(a_page_of_zeros_is_valid_and_empty)
{
    memset(page, 0, sizeof page);
    assert_true(page_check(page, &(struct error){0}));
    assert_int_equal(page_line_count(page), 0);
}

UNIT_TEST(damage_is_named)
{
    const struct {
        unsigned at;
        unsigned bytes;
        uint32_t value;
        const char *message;
    } cases[] = {
        {PAGE_VERSION_AT, 2, 0x4004, "block size 16384"},
        {PAGE_VERSION_AT, 2, 0x2005, "layout version 5"},
        {PAGE_SPECIAL_AT, 2, 8176, "not a heap page"},
        {PAGE_FLAGS_AT, 2, 8, "unknown flags"},
        {PAGE_LOWER_AT, 2, 20, "free space"},
        {PAGE_LOWER_AT, 2, 8188, "free space"},
        {PAGE_LOWER_AT, 2, LINE_AT(293), "292 line pointers"},
        {PAGE_UPPER_AT, 2, 0, "header is blank"},
        {PAGE_UPPER_AT, 2, 8200, "free space"},
        {LINE_AT(1), 4, line_pointer(FIRST_TUPLE_AT, LP_NORMAL, 25), "line pointer 1 leaves"},
        {LINE_AT(2), 4, line_pointer(64, LP_NORMAL, 24), "line pointer 2 leaves"},
        {LINE_AT(2), 4, line_pointer(FIRST_TUPLE_AT - 20, LP_NORMAL, 24), "cannot hold a tuple"},
        {LINE_AT(1), 4, line_pointer(FIRST_TUPLE_AT, LP_NORMAL, 23), "cannot hold a tuple"},
        {LINE_AT(2), 4, line_pointer(FIRST_TUPLE_AT, LP_NORMAL, 24), "overlaps"},
        {LINE_AT(2), 4, line_pointer(3, LP_REDIRECT, 0), "redirects to line 3"},
        {FIRST_TUPLE_AT + TUPLE_DATA_OFFSET_AT, 1, 0, "torn"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};

        page_init(page);
        page_append(page, TUPLE_MIN_BYTES);
        page_append(page, TUPLE_MIN_BYTES);
        memcpy(page + cases[i].at, &cases[i].value, cases[i].bytes);
        if (page_check(page, &err) || err.kind != ERROR_INPUT ||
            strstr(err.message, cases[i].message) == NULL)
            fail_msg("expected '%s' in '%s'", cases[i].message, err.message);
    }
}

UNIT_TEST(only_a_primary_trusts_the_all_visible_flag)
{
    struct snapshot snapshot = {.xmin = 100, .xmax = 100};
    const struct reader reader = {.snapshot = &snapshot, .logs = &world_reset()->logs};
    uint16_t lines[PAGE_LINES_ROOM];
    struct fault fault = {0};

    page_init(page);
    for (unsigned line = 1; line <= 5; line++)
        page_add(page, (struct header){.xmin = 200, .infomask = HEAP_XMAX_INVALID});
    store_u32(page + LINE_AT(1), line_pointer(2, LP_REDIRECT, 0));
    store_u32(page + LINE_AT(3), line_pointer(0, LP_DEAD, 0));
    store_u32(page + LINE_AT(4), line_pointer(0, LP_UNUSED, 0));
    assert_int_equal(page_visible_lines(&reader, page, lines, &fault), 0);
    store_u16(page + PAGE_FLAGS_AT, PD_ALL_VISIBLE);
    assert_int_equal(page_visible_lines(&reader, page, lines, &fault), 2);
    assert_true(lines[0] == 2 && lines[1] == 5);
    snapshot.in_recovery = true;
    assert_int_equal(page_visible_lines(&reader, page, lines, &fault), 0);
}

UNIT_TEST(a_fault_names_the_line_and_sets_no_hint)
{
    const struct reader reader = {.snapshot = &(struct snapshot){.xmin = 50000, .xmax = 50000},
                                  .logs = &world_reset()->logs};
    uint16_t lines[PAGE_LINES_ROOM];
    struct fault fault = {0};

    page_init(page);
    page_add(page, (struct header){.xmin = 100});
    const uint8_t *tuple = page_add(page, (struct header){.xmin = 40000});

    assert_int_equal(page_visible_lines(&reader, page, lines, &fault), -1);
    assert_true(fault.kind == FAULT_CLOG_MISSING && fault.id == 40000 && fault.line == 2);
    assert_int_equal(tuple_infomask(tuple), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_holds_as_many_rows_as_the_servers),
        cmocka_unit_test(a_page_of_zeros_is_valid_and_empty),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(only_a_primary_trusts_the_all_visible_flag),
        cmocka_unit_test(a_fault_names_the_line_and_sets_no_hint),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
