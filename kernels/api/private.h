/* What the parts of the public interface share. */
#pragma once

#include <stdio.h>

#include "api/visibility.h"
#include "base/error.h"
#include "mvcc/logs.h"

#define SEGMENTED_LOGS 3

struct vis_logs {
    struct xact_logs logs;
    struct slru_segment *tables[SEGMENTED_LOGS]; /* by enum vis_log; logs borrows them */
};

/* Yields false. */
#define api_fail(error, ...) (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), error_result())

/* Passes the message of a failed call on to the caller. Returns false. */
static inline bool api_report(const struct error *cause, struct vis_error *error)
{
    return api_fail(error, "%.*s", (int)sizeof error->message - 1, cause->message);
}

static inline bool api_out_of_memory(struct vis_error *error)
{
    struct error cause;

    return error_out_of_memory(&cause) || api_report(&cause, error);
}
