#include "suites/registry.h"

const struct suite *const all_suites[] = {SUITES NULL};
