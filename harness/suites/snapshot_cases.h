/* The snapshot suite's cases. */
#pragma once

#include "suites/kernel_case.h"

void list_snapshot_cases(const struct case_list *list);
