/* The tuned scalar test: one table lookup, with no branch on the bits. */
#include "hint/scalar.h"

static inline unsigned test(unsigned infomask)
{
    return hint_meaning_of(infomask)->class;
}

DEFINE_SCALAR_HINT_KERNEL(hint_lookup, KERNEL_ID(ROLE_RIVAL, "lookup"), test, page_fast_path);
