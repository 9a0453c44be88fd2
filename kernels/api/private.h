/* What the parts of the public interface share. */
#pragma once

#include "api/visibility.h"
#include "base/error.h"
#include "mvcc/logs.h"

#define SEGMENTED_LOGS 3

struct vis_logs {
    struct xact_logs logs;
    struct slru_segment *tables[SEGMENTED_LOGS]; /* by enum vis_log; logs borrows them */
};

/* Yields false. */
#define api_fail(...) (api_error_format(__VA_ARGS__), error_result())
void api_error_format(struct vis_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
