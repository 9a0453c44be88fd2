/* The tuned scalar test of one tuple, which vector kernels use for their rare ones. */
#pragma once

#include "mvcc/visibility_rule.h"
#include "page/scan.h"

enum tuple_answer tuple_visit_tuned(const struct scan *scan, uint8_t *tuple, struct fault *fault);
