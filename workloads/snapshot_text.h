/* The SQL type pg_snapshot, written xmin:xmax:xip,xip with 64-bit XIDs. */
#pragma once

#include "base/error.h"
#include "mvcc/snapshot.h"

/*
 * Accepts the text that the server accepts, if a server could also have taken that snapshot. The text lists
 * no sub-XIDs, so the result is marked overflowed, which sends them through pg_subtrans. On success, release
 * it with snapshot_free().
 */
bool snapshot_text_parse(struct snapshot *snapshot, const char *text, struct error *err);
