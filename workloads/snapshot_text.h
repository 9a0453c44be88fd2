/* The SQL type pg_snapshot, written xmin:xmax:xip,xip with 64-bit XIDs. It lists no sub-XIDs. */
#pragma once

#include "base/error.h"
#include "mvcc/snapshot.h"

struct sql_snapshot {
    uint64_t xmin;
    uint64_t xmax;
    uint64_t *xip; /* ascending, no duplicates; release with free() */
    size_t xip_count;
};

/* Accepts and rejects what the server does. On failure there is nothing to release. */
bool sql_snapshot_parse(struct sql_snapshot *snapshot, const char *text, struct error *err);

/* Returns text to free(), or NULL if memory ran out. */
char *sql_snapshot_format(const struct sql_snapshot *snapshot);

/* As pg_visible_in_snapshot: blind to aborts, sub-XIDs and ownership. */
bool sql_snapshot_visible(const struct sql_snapshot *snapshot, uint64_t xid);

/* As pg_current_snapshot. next_full is the next XID to be assigned, which gives the epoch. */
bool sql_snapshot_widen(struct sql_snapshot *wide, const struct snapshot *snapshot, uint64_t next_full,
                        struct error *err);

/* The result is marked overflowed, so sub-XIDs go through pg_subtrans. Release it with snapshot_free(). */
bool sql_snapshot_narrow(struct snapshot *narrow, const struct sql_snapshot *snapshot, struct error *err);
