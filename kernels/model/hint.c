/* PostgreSQL's way: a call for each tuple, and in it a branch for each bit. */
#include "hint/scalar.h"
#include "model/backend.h"

static NEVER_INLINE enum hint_class test(unsigned infomask)
{
    return hint_class_of(infomask);
}

DEFINE_SCALAR_HINT_KERNEL(hint_model, MODEL_ID("pg-model", 18), test, page_model);
