/* Takes the snapshot and the table's lock, and gives both up when they are in somebody's way. */
#pragma once

#include "postgres/capture/table.h"

struct table_lock {
    struct connection *connection;
    const struct table *table;
    uint64_t next_check_ns;
};

/*
 * Begins a repeatable-read transaction and locks the table in access share mode, or gives up after a few
 * seconds. Returns the text of the exported snapshot, to PQclear(), or NULL on failure.
 */
PGresult *lock_acquire(struct table_lock *lock, struct error *err);

/*
 * Fails if a process or a standby's replay is waiting for us: the caller must then end the transaction at
 * once. Call it between any two short statements. It limits how often it asks the server.
 */
bool lock_give_way(struct table_lock *lock, struct error *err);

/* Releases every lock, and keeps the snapshot. Fails if the table's name has come to mean another table. */
bool lock_release(const struct table_lock *lock, struct error *err);
