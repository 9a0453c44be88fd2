/* The widest vectors, or the table where there are none or a page has few tuples. */
#include "hint/rivals.h"
#include "page/rivals.h"

static void test_packed(const uint16_t *infomasks, size_t count, uint8_t *classes)
{
    (vectors_repay(count) ? PREFERRED_BUILD(hint_masked) : &hint_lookup)
        ->test_packed(infomasks, count, classes);
}

static size_t test_page(const uint8_t *page, uint8_t *classes)
{
    return (vectors_repay(page_line_count(page)) ? PREFERRED_BUILD(hint_masked) : &hint_lookup)
        ->test_page(page, classes);
}

const struct hint_kernel hint_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), test_packed, test_page, &page_auto};
