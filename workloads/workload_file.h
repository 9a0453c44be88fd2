/* Workload files: INI text whose keys are the fields of struct workload. */
#pragma once

#include "workloads/workload.h"

/* Keys that are absent keep workload_defaults(). Errors name the line; the caller adds the file. */
bool workload_parse(struct workload *workload, const char *text, size_t length, struct error *err);
