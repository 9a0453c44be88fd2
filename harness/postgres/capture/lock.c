#include "postgres/capture/lock.h"

#include <string.h>

#include "measure/clock.h"

#define NS_PER_MS UINT64_C(1000000)
#define LOCK_WAIT_SECONDS 3
#define CHECK_MS 50u
#define CHECK_MS_MAX 1000u
#define SQLSTATE_LOCK_NOT_AVAILABLE "55P03"

#define FEEDBACK_REMEDY "turn hot_standby_feedback on for this standby, or capture on the primary"

/* Without feedback, replaying the removal of any row in this database may have to wait for our snapshot. */
static bool check_standby_is_idle(struct connection *connection, struct error *err)
{
    const unsigned readings = 3;
    const unsigned pause_ms = 200;
    char earlier[32] = "";

    for (unsigned i = 0; i < readings; i++) {
        if (i > 0 && !transaction_sleep(connection, pause_ms, err))
            return false;
        PGresult *position = server_query(connection->server, "SELECT pg_last_wal_replay_lsn()", NULL, err);

        if (position == NULL)
            return false;
        const bool idle = strcmp(earlier, PQgetvalue(position, 0, 0)) == 0;

        snprintf(earlier, sizeof earlier, "%s", PQgetvalue(position, 0, 0));
        PQclear(position);
        if (idle)
            return true;
    }
    return error_set(
        err, ERROR_INPUT,
        "this standby is busy replaying WAL and sends its primary no feedback, so capture's snapshot "
        "would hold up replay; " FEEDBACK_REMEDY);
}

/*
 * Fails, naming the other party, if we would have to wait. The planner also locks the table's indexes, and
 * measuring the TOAST table locks that. A prepared transaction's locks have no process.
 */
static bool find_no_blocker(const struct table_lock *lock, bool *blocked, struct error *err)
{
    PGresult *blocker = server_query(
        lock->connection->server,
        "WITH locks AS MATERIALIZED (TABLE pg_locks)"
        " SELECT CASE WHEN pg_is_in_recovery() THEN 'WAL replay, for a transaction on the primary,'"
        "  ELSE coalesce('process ' || pid, (SELECT format('prepared transaction %L', gid)"
        "   FROM pg_prepared_xacts JOIN locks own ON own.transactionid = transaction"
        "   WHERE own.virtualtransaction = l.virtualtransaction LIMIT 1), 'another transaction') END,"
        "  granted, relation::regclass"
        " FROM locks l WHERE locktype = 'relation' AND mode = 'AccessExclusiveLock'"
        "  AND database IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))"
        "  AND relation IN (SELECT unnest(ARRAY[oid, reltoastrelid]) FROM pg_class WHERE oid = $1::oid"
        "   UNION SELECT indexrelid FROM pg_index WHERE indrelid = $1::oid)"
        " ORDER BY granted DESC, relation <> $1::oid LIMIT 1",
        PARAMETERS(lock->table->oid), err);

    if (blocker == NULL)
        return false;
    *blocked = PQntuples(blocker) > 0;
    if (*blocked)
        error_format(err, ERROR_FAILED,
                     "gave up after %d s: %s %s an exclusive lock on %s; try again when that has ended",
                     LOCK_WAIT_SECONDS, PQgetvalue(blocker, 0, 0),
                     field_is_true(blocker, 0, 1) ? "holds" : "is waiting for", PQgetvalue(blocker, 0, 2));
    PQclear(blocker);
    return !*blocked;
}

/*
 * LOCK TABLE refuses materialized views and TOAST tables, so a query that reads no page takes the lock. It
 * does so under a savepoint, which lets the lock go before the snapshot. Only the top level can export a
 * snapshot.
 */
static PGresult *try_lock(const struct table_lock *lock, bool *blocked, struct error *err)
{
    PGconn *server = lock->connection->server;
    char sql[sizeof lock->table->name + 64];

    if (!transaction_begin(lock->connection, TRANSACTION_REPEATABLE_READ, err))
        return NULL;
    PGresult *snapshot =
        server_query(server, "SELECT pg_read_file('pg_snapshots/' || pg_export_snapshot())", NULL, err);

    if (snapshot == NULL)
        return NULL;
    snprintf(sql, sizeof sql, "SAVEPOINT unlocked; SELECT FROM ONLY %s LIMIT 0", lock->table->name);
    PGresult *attempt = PQexec(server, sql);
    const bool locked = server_succeeded(server, attempt, err);
    const char *state = PQresultErrorField(attempt, PG_DIAG_SQLSTATE);

    *blocked = state != NULL && strcmp(state, SQLSTATE_LOCK_NOT_AVAILABLE) == 0;
    PQclear(attempt);
    if (locked)
        return snapshot;
    PQclear(snapshot);
    return NULL;
}

PGresult *lock_acquire(struct table_lock *lock, struct error *err)
{
    if (lock->table->on_standby && !lock->table->sends_feedback &&
        !check_standby_is_idle(lock->connection, err))
        return NULL;
    const uint64_t deadline = clock_now_ns() + LOCK_WAIT_SECONDS * 1000 * NS_PER_MS;

    /* Waiting in the lock's queue would mean holding a snapshot meanwhile, so we watch until it is free. */
    for (;;) {
        bool blocked = false;
        PGresult *snapshot = find_no_blocker(lock, &blocked, err) ? try_lock(lock, &blocked, err) : NULL;

        if (!blocked || clock_now_ns() >= deadline)
            return snapshot;
        if (!transaction_sleep(lock->connection, 2 * CHECK_MS, err))
            return NULL;
    }
}

/* Only an access exclusive lock conflicts with ours, and all later readers queue behind a request for one. */
static bool check_nobody_waits(const struct table_lock *lock, struct error *err)
{
    const struct table *table = lock->table;
    PGresult *waiter = server_query(
        lock->connection->server,
        "WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE locktype = 'relation')"
        " SELECT pid, relation::regclass FROM locks WHERE NOT granted AND mode = 'AccessExclusiveLock'"
        "  AND (database, relation) IN (SELECT database, relation FROM locks WHERE pid = pg_backend_pid())"
        " UNION ALL SELECT pid, NULL FROM pg_stat_get_activity(NULL)"
        "  WHERE $1::bool AND backend_type = 'startup' AND wait_event LIKE 'RecoveryConflict%'",
        PARAMETERS(table->on_standby ? "true" : "false"), err);

    if (waiter == NULL)
        return false;
    const bool nobody = PQntuples(waiter) == 0;

    if (!nobody && PQgetisnull(waiter, 0, 1))
        error_format(err, ERROR_FAILED,
                     "gave way to WAL replay (process %s), which was waiting for snapshots to end; %s",
                     PQgetvalue(waiter, 0, 0), table->sends_feedback ? "try again" : FEEDBACK_REMEDY);
    else if (!nobody)
        error_format(
            err, ERROR_FAILED,
            "gave way to %sprocess %s, which needs an exclusive lock on %s; try again when it is done",
            table->on_standby ? "WAL replay, " : "", PQgetvalue(waiter, 0, 0), PQgetvalue(waiter, 0, 1));
    PQclear(waiter);
    return nobody;
}

bool lock_give_way(struct table_lock *lock, struct error *err)
{
    const uint64_t start = clock_now_ns();

    if (start < lock->next_check_ns)
        return true;
    if (!check_nobody_waits(lock, err))
        return false;
    /* Reading pg_locks stops others from locking, so it gets at most a tenth of the time. */
    const uint64_t end = clock_now_ns();

    lock->next_check_ns =
        end + min_u64(max_u64(CHECK_MS * NS_PER_MS, 10 * (end - start)), CHECK_MS_MAX * NS_PER_MS);
    return true;
}

bool lock_release(const struct table_lock *lock, struct error *err)
{
    PGconn *server = lock->connection->server;
    const struct table *table = lock->table;
    /*
     * The snapshot came just before the lock, and still sees the pg_class row of that moment, so a rewrite in
     * between shows as a new file. Renaming the table's schema takes no lock on the table at all.
     */
    PGresult *found = server_query(server,
                                   "SELECT FROM pg_class WHERE oid = $1::oid AND oid = to_regclass($2)"
                                   " AND relfilenode IN (0, pg_relation_filenode(oid))",
                                   PARAMETERS(table->oid, table->name), err);

    if (found == NULL)
        return false;
    const bool same_table = PQntuples(found) == 1;

    PQclear(found);
    if (!same_table)
        return error_set(err, ERROR_FAILED, "%s was replaced or renamed during the capture; try again",
                         table->name);
    return server_run(server, "ROLLBACK TO unlocked", err);
}
