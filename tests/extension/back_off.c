/* When visscan gives pages to the server. */
#include "unit.h"

#include "extension/back_off.h"

#define LINES 60u

static void runs_double_until_the_kernel_pays(void **state)
{
    struct back_off back_off = {0};

    (void)state;
    for (size_t i = 0, pages = 4; i < 10; i++, pages = pages < 256 ? 2 * pages : 256) {
        back_off_consider(&back_off, LINES, LINES / 2 + 1, 0);
        assert_int_equal(back_off.pages_left, pages);
        back_off.pages_left = 0;
    }
    back_off_consider(&back_off, LINES, LINES / 2, 1);
    assert_int_equal(back_off.pages_left, 0);
    back_off_consider(&back_off, LINES, LINES, 0);
    assert_int_equal(back_off.pages_left, 4);
}

/* With 100 open transactions, the kernel would spend about 3,000 ns on each page. */
static struct back_off after_timing(double first_ns, double later_ns)
{
    struct back_off back_off = {0};

    assert_true(back_off_from_reads(&back_off, LINES, 100));
    back_off_add_time(&back_off, first_ns);
    while (back_off.timed_pages > 0)
        back_off_add_time(&back_off, later_ns);
    return back_off;
}

static void a_quick_server_keeps_its_run_despite_one_slow_page(void **state)
{
    (void)state;
    assert_true(after_timing(1e6, 500).pages_left >= 200);
}

static void a_slow_server_loses_its_run_and_is_timed_again_later(void **state)
{
    struct back_off back_off = after_timing(60000, 60000);
    unsigned kernel_pages = 0;

    (void)state;
    for (; back_off.pages_left == 0 && kernel_pages < 100000; kernel_pages++)
        back_off_consider(&back_off, LINES, 0, 100);
    assert_in_range(kernel_pages, 1000, 2000);
    assert_true(back_off.timed_pages > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_double_until_the_kernel_pays),
        cmocka_unit_test(a_quick_server_keeps_its_run_despite_one_slow_page),
        cmocka_unit_test(a_slow_server_loses_its_run_and_is_timed_again_later),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
