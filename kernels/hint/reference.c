/* The plain test, inlined. */
#include "hint/scalar.h"

DEFINE_SCALAR_HINT_KERNEL(hint_reference, KERNEL_ID(ROLE_REFERENCE, "reference"), hint_class_of,
                          page_reference);
