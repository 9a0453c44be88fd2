/* A run's result file, as it is built up and saved. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "result/schema.h"

struct result;

/* Takes over context, which describes the run, the build and the machine. NULL if memory ran out. */
struct result *result_create(json_t *context);
void result_free(struct result *result);

/* Borrowed; the caller may go on adding keys until it saves. */
json_t *result_context(struct result *result);
/* Borrowed likewise: the timed rows, an entry for each repetition. */
json_t *result_rows(struct result *result);

bool result_add(struct result *result, const struct measurement *measurement, struct error *err);

/* Finds out, before a run, whether result_save() could write there. Leaves nothing behind. */
bool result_check_path(const char *path, struct error *err);

/* Replaces the file in one step, so a failure or a kill leaves an earlier one whole. */
bool result_save(const struct result *result, const char *path, struct error *err);
