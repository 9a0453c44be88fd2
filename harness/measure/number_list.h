/* Lists of numbers and ranges as users type them: "1,2,8" or "0-3, 8". */
#pragma once

#include "base/error.h"

/* values has room for every number from least to most. They keep their order, and none may come twice. */
bool number_list_parse(const char *text, unsigned least, unsigned most, unsigned *values, unsigned *count,
                       struct error *err);
