/* The plain test, inlined. */
#include "hint/scalar.h"

DEFINE_SCALAR_HINT_KERNEL(hint_reference, "reference", hint_class_of, page_reference);
