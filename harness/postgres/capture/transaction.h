/*
 * The transactions that capture works in. Every statement runs inside one, and every setting is local to it,
 * so a connection pooler keeps us on one server process and its next client inherits nothing.
 */
#pragma once

#include "postgres/server.h"

struct connection {
    PGconn *server;
    bool uses_utf8;      /* whether to ask the server to convert names from and to UTF-8 */
    bool keeps_snapshot; /* whether the open transaction is repeatable-read */
};

enum transaction_kind {
    /* With the user's search path, under which every name in a statement must be qualified. */
    TRANSACTION_USER_PATH,
    TRANSACTION_READ_COMMITTED,
    /* It keeps its first snapshot, so it hardly waits for a lock. */
    TRANSACTION_REPEATABLE_READ,
};

/* Begins a read-only transaction, in place of any that is open. */
bool transaction_begin(struct connection *connection, enum transaction_kind kind, struct error *err);

/*
 * Call it often, and before anything slow. It tells the server that we are alive, and replaces a
 * read-committed transaction with a new one: a standby's replay that has met any of our snapshots waits for
 * the whole transaction.
 */
bool transaction_refresh(struct connection *connection, struct error *err);

/* Sleeps in a new read-committed transaction, and so with no snapshot and no lock. */
bool transaction_sleep(struct connection *connection, unsigned milliseconds, struct error *err);
