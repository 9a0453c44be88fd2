#include "page/check.h"

#include "simd/isa.h"

#define DECLARE_CHECK(symbol) lines_check_fn symbol;
EACH_ISA(DECLARE_CHECK, lines_are_sound)

bool page_check_quickly(const uint8_t *page, struct error *err)
{
    struct error ignored;

    return (isa_preferred() != ISA_SCALAR && page_check_header(page, &ignored) &&
            (*PREFERRED_BUILD(lines_are_sound))(page)) ||
           page_check(page, err);
}
