/* The file that pg_export_snapshot() writes, in the forms of both older and newer minor releases. */
#pragma once

#include "base/error.h"
#include "mvcc/snapshot.h"

/* Errors name the line. On success, release the snapshot with snapshot_free(). */
bool snapshot_file_parse(struct snapshot *snapshot, const char *text, size_t length, struct error *err);
