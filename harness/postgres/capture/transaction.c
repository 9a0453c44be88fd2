#include "postgres/capture/transaction.h"

#include <unistd.h>

/*
 * If this program is suspended or cut off, the server must not keep our lock and snapshot. So no statement
 * may be slow, and the server ends the session if we fall silent or stop reading.
 */
#define STALL_LIMIT "'5s'"

bool transaction_begin(struct connection *connection, enum transaction_kind kind, struct error *err)
{
    PGconn *server = connection->server;
    const bool keeps_snapshot = kind == TRANSACTION_REPEATABLE_READ;
    char sql[768];

    /*
     * It is all one message, so that a pooler never sees the session between transactions. We are a
     * superuser: nothing on the user's search path may stand in for a built-in function or operator.
     */
    snprintf(sql, sizeof sql,
             "%s BEGIN ISOLATION LEVEL %s, READ ONLY; SET LOCAL lock_timeout = '%s';"
             " SET LOCAL statement_timeout = " STALL_LIMIT "; SET LOCAL tcp_user_timeout = " STALL_LIMIT ";"
             " SET LOCAL idle_in_transaction_session_timeout = " STALL_LIMIT ";"
             " SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;%s%s%s",
             PQtransactionStatus(server) == PQTRANS_IDLE ? "" : "ROLLBACK;",
             keeps_snapshot ? "REPEATABLE READ" : "READ COMMITTED", keeps_snapshot ? "100ms" : "3s",
             server_major(server) >= 17 ? " SET LOCAL transaction_timeout = 0;" : "",
             connection->uses_utf8 ? " SET LOCAL client_encoding = UTF8;" : "",
             kind == TRANSACTION_USER_PATH ? "" : " SET LOCAL search_path = pg_catalog, pg_temp");
    connection->keeps_snapshot = keeps_snapshot;
    return server_run(server, sql, err);
}

bool transaction_refresh(struct connection *connection, struct error *err)
{
    return connection->keeps_snapshot ? server_run(connection->server, "SELECT", err)
                                      : transaction_begin(connection, TRANSACTION_READ_COMMITTED, err);
}

bool transaction_sleep(struct connection *connection, unsigned milliseconds, struct error *err)
{
    if (!transaction_begin(connection, TRANSACTION_READ_COMMITTED, err))
        return false;
    usleep(milliseconds * 1000);
    return true;
}
