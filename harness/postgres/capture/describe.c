#include "postgres/capture/describe.h"

#include <assert.h>

#include "mvcc/xid.h"

static_assert(FACT_UNKNOWN == -1, "field_number() must give FACT_UNKNOWN for null");

static enum fact_flag field_flag(const PGresult *result, int row, int column)
{
    if (PQgetisnull(result, row, column))
        return FLAG_UNKNOWN;
    return field_is_true(result, row, column) ? FLAG_YES : FLAG_NO;
}

static bool describe_server(PGconn *server, struct capture_facts *facts, struct error *err)
{
    /* The buffers are in the order of enum log_kind. Before PostgreSQL 17 they are not settings. */
    static const char sql[] =
        "SELECT coalesce(pg_size_bytes(current_setting('transaction_buffers', true)) / 8192,"
        "  least(128, greatest(4, pg_size_bytes(current_setting('shared_buffers')) / 8192 / 512))),"
        " coalesce(pg_size_bytes(current_setting('subtransaction_buffers', true)) / 8192, 32),"
        " coalesce(pg_size_bytes(current_setting('multixact_offset_buffers', true)) / 8192, 8),"
        " coalesce(pg_size_bytes(current_setting('multixact_member_buffers', true)) / 8192, 16),"
        " current_setting('data_checksums')::bool, current_setting('wal_log_hints')::bool,"
        " pg_size_bytes(current_setting('shared_buffers')) / 8192";
    PGresult *settings = server_query(server, sql, NULL, err);

    if (settings == NULL)
        return false;
    for (int log = 0; log < LOG_KINDS; log++)
        facts->buffers[log] = field_number(settings, 0, log);
    facts->data_checksums = field_flag(settings, 0, LOG_KINDS);
    facts->wal_log_hints = field_flag(settings, 0, LOG_KINDS + 1);
    facts->shared_buffers = field_number(settings, 0, LOG_KINDS + 2);
    PQclear(settings);
    return true;
}

bool describe_table(PGconn *server, const struct table *table, struct capture_facts *facts, struct error *err)
{
    /*
     * A table's option may be written as 1e6, and least() passes over one that is not set. Autovacuum gives a
     * TOAST table that has no options those of its owner.
     */
    static const char sql[] =
        "SELECT pg_relation_size(oid) / 8192, coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0) / 8192,"
        " EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid), relfrozenxid, relminmxid,"
        " least(current_setting($2)::int8, (options ->> $2)::float8::int8),"
        " least(current_setting($3)::int8, (options ->> $3)::float8::int8)"
        " FROM (SELECT) one LEFT JOIN pg_class c ON oid = $1::oid, LATERAL"
        "  (SELECT json_object_agg(option_name, option_value) AS options"
        "   FROM pg_options_to_table(coalesce(reloptions, CASE relkind WHEN 't'"
        "    THEN (SELECT reloptions FROM pg_class WHERE reltoastrelid = c.oid) END))) o";
    PGresult *row = server_query(
        server, sql,
        PARAMETERS(table->oid, "autovacuum_freeze_max_age", "autovacuum_multixact_freeze_max_age"), err);

    if (row == NULL)
        return false;
    facts->kind = table->kind;
    facts->table_blocks = field_number(row, 0, 0);
    facts->toast_blocks = field_number(row, 0, 1);
    facts->has_children = field_flag(row, 0, 2);
    facts->relfrozenxid = field_number(row, 0, 3);
    facts->relminmxid = field_number(row, 0, 4);
    facts->freeze_max_age = field_number(row, 0, 5);
    facts->multixact_freeze_max_age = field_number(row, 0, 6);
    PQclear(row);
    if (facts->table_blocks == FACT_UNKNOWN)
        return error_set(err, ERROR_FAILED, "%s was replaced just before the capture; try again",
                         table->name);
    return describe_server(server, facts, err);
}

/* A row of the query in list_holders(): a process, a prepared transaction, or one XID that a slot keeps. */
enum holder_column {
    COLUMN_KIND, /* 'p' for a process, '2' if prepared, 'f' for a standby's feedback, 's' for a slot */
    COLUMN_PID,
    COLUMN_XID,
    COLUMN_XMIN,
    COLUMN_APPLIES, /* whether vacuum of this table heeds it */
    COLUMN_LASTING, /* whether it is more than a short query */
    COLUMN_OVERFLOWED,
};

/*
 * This follows ComputeXidHorizons(). Vacuum heeds its own database, standbys' feedback and valid slots, and
 * ignores other vacuums. A shared table heeds every database, and so does a standby's feedback.
 * A parallel worker only repeats its leader's snapshot.
 */
static PGresult *list_holders(PGconn *server, const struct table *table, const struct snapshot *snapshot,
                              struct error *err)
{
    static const char overflow_of_16[] =
        "SELECT pg_stat_get_backend_pid(id), subxact_overflowed"
        " FROM pg_stat_get_backend_idset() id, pg_stat_get_backend_subxact(id)";
    char sql[2048];

    snprintf(
        sql, sizeof sql,
        "SELECT * FROM (SELECT CASE WHEN feedback THEN 'f' ELSE 'p' END, pid, backend_xid AS xid, "
        "backend_xmin,"
        "  $1::bool OR feedback OR datname = current_database(),"
        "  (state = 'active' AND xact_start > clock_timestamp() - interval '1 s') IS NOT TRUE, overflowed"
        "  FROM pg_stat_activity LEFT JOIN (%s) subxacts(pid, overflowed) USING (pid),"
        "   coalesce(backend_type = 'walsender' AND datid IS NULL) feedback"
        "  WHERE pid <> pg_backend_pid() AND backend_type <> 'parallel worker'"
        "   AND coalesce(backend_xid, backend_xmin) IS NOT NULL"
        "   AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)"
        " UNION ALL SELECT '2', NULL, transaction, NULL, $1 OR database = current_database(), true, NULL"
        "  FROM pg_prepared_xacts"
        " UNION ALL SELECT 's', active_pid, NULL, kept, true, true, NULL FROM pg_replication_slots s,"
        "  unnest(ARRAY[s.xmin, CASE WHEN $2::bool THEN catalog_xmin END]) kept"
        "  WHERE wal_status IS DISTINCT FROM 'lost') holders"
        " ORDER BY overflowed IS TRUE DESC, (xid::text::int8 - $3::int8) & 4294967295, pid",
        server_major(server) >= 16 ? overflow_of_16 : "SELECT NULL::int4, NULL::bool");
    return server_query(server, sql,
                        PARAMETERS(table->shared || table->on_standby ? "true" : "false",
                                   table->catalog ? "true" : "false", number_text(snapshot->xmin).text),
                        err);
}

static enum horizon_holder holder_kind(const PGresult *holders, int row)
{
    switch (PQgetvalue(holders, row, COLUMN_KIND)[0]) {
    case 'p':
        return HOLDER_PROCESS;
    case '2':
        return HOLDER_PREPARED;
    case 'f':
        return HOLDER_STANDBY;
    default:
        return HOLDER_SLOT;
    }
}

/* XID_INVALID for null. */
static uint32_t field_xid(const PGresult *holders, int row, enum holder_column column)
{
    return PQgetisnull(holders, row, column) ? XID_INVALID : (uint32_t)field_number(holders, row, column);
}

static uint32_t older_xid(uint32_t xid, uint32_t other)
{
    return xid_is_normal(other) && xid_precedes(other, xid) ? other : xid;
}

/* Lowers the horizon by the slots, or by everything else. */
static uint32_t lower_horizon(uint32_t horizon, const PGresult *holders, bool by_slots)
{
    for (int row = 0; row < PQntuples(holders); row++)
        if (field_is_true(holders, row, COLUMN_APPLIES) &&
            (holder_kind(holders, row) == HOLDER_SLOT) == by_slots)
            horizon = older_xid(older_xid(horizon, field_xid(holders, row, COLUMN_XID)),
                                field_xid(holders, row, COLUMN_XMIN));
    return horizon;
}

/*
 * Every snapshot that is taken while a transaction runs has that XID for its xmin, in any database. So many
 * can be at the horizon together, and the one to name is the one that the others follow. The last of these is
 * named first.
 */
enum blame {
    BLAME_NONE,
    BLAME_SHORT_QUERY,
    BLAME_REPLICATION,
    BLAME_WRITER_ELSEWHERE,
    BLAME_LASTING_SNAPSHOT,
    BLAME_WRITER,
};

static enum blame blame_of(const PGresult *holders, int row, uint32_t horizon)
{
    const bool applies = field_is_true(holders, row, COLUMN_APPLIES);

    if (field_xid(holders, row, COLUMN_XID) == horizon)
        return applies ? BLAME_WRITER : BLAME_WRITER_ELSEWHERE;
    if (!applies || field_xid(holders, row, COLUMN_XMIN) != horizon)
        return BLAME_NONE;
    if (holder_kind(holders, row) != HOLDER_PROCESS)
        return BLAME_REPLICATION;
    return field_is_true(holders, row, COLUMN_LASTING) ? BLAME_LASTING_SNAPSHOT : BLAME_SHORT_QUERY;
}

static void name_holder(const PGresult *holders, uint32_t horizon, struct capture_facts *facts)
{
    enum blame most = BLAME_NONE;

    for (int row = 0; row < PQntuples(holders); row++) {
        const enum blame blame = blame_of(holders, row, horizon);

        if (blame <= most)
            continue;
        most = blame;
        facts->horizon_holder = holder_kind(holders, row);
        facts->horizon_pid = field_number(holders, row, COLUMN_PID);
        facts->horizon_xid = field_number(holders, row, COLUMN_XID);
    }
}

static bool read_deferral(PGconn *server, uint32_t *age, struct error *err)
{
    PGresult *setting = server_query(
        server, "SELECT coalesce(current_setting('vacuum_defer_cleanup_age', true), '0')", NULL, err);

    if (setting == NULL)
        return false;
    *age = (uint32_t)field_number(setting, 0, 0);
    PQclear(setting);
    return true;
}

/* With nothing running, vacuum could remove the work of every transaction that has ended: all before xmax. */
static uint32_t horizon_of_primary(const PGresult *holders, const struct snapshot *snapshot,
                                   uint32_t deferral, struct capture_facts *facts)
{
    const uint32_t of_processes = lower_horizon(snapshot->xmax, holders, false);
    const uint32_t deferred = (uint32_t)max_u64(of_processes - deferral, XID_FIRST_NORMAL);
    const uint32_t horizon = lower_horizon(deferred, holders, true);

    facts->horizon_holder = HOLDER_NONE;
    if (horizon != deferred)
        name_holder(holders, horizon, facts);
    else if (snapshot->xmax - of_processes < deferral)
        facts->horizon_holder = HOLDER_DEFERRAL;
    else if (of_processes != snapshot->xmax)
        name_holder(holders, of_processes, facts);
    return horizon;
}

/* Vacuum runs on the primary. All that a standby knows is how far its own feedback holds that back. */
static uint32_t horizon_of_standby(const PGresult *holders, const struct snapshot *snapshot,
                                   struct capture_facts *facts)
{
    const uint32_t horizon = lower_horizon(lower_horizon(snapshot->xmin, holders, false), holders, true);

    /* A transaction on the primary holds the snapshot's xmin, and we cannot tell which. */
    if (horizon != snapshot->xmin)
        name_holder(holders, horizon, facts);
    return horizon == snapshot->xmax ? XID_INVALID : horizon;
}

static void note_transactions(const PGresult *holders, struct capture_facts *facts)
{
    for (int row = 0; row < PQntuples(holders) && facts->transaction_count < FACTS_TRANSACTIONS_MAX; row++)
        if (!PQgetisnull(holders, row, COLUMN_XID))
            facts->transactions[facts->transaction_count++] = (struct running_transaction){
                .xid = field_xid(holders, row, COLUMN_XID),
                .pid = PQgetisnull(holders, row, COLUMN_PID)
                           ? 0
                           : (uint32_t)field_number(holders, row, COLUMN_PID),
                .overflowed = field_flag(holders, row, COLUMN_OVERFLOWED),
            };
}

bool describe_transactions(PGconn *server, const struct table *table, const struct snapshot *snapshot,
                           struct capture_facts *facts, uint32_t *horizon, struct error *err)
{
    uint32_t deferral;

    if (!read_deferral(server, &deferral, err))
        return false;
    PGresult *holders = list_holders(server, table, snapshot, err);

    if (holders == NULL)
        return false;
    note_transactions(holders, facts);
    if (!table->on_standby)
        *horizon = horizon_of_primary(holders, snapshot, deferral, facts);
    else
        *horizon = table->sends_feedback ? horizon_of_standby(holders, snapshot, facts) : XID_INVALID;
    PQclear(holders);
    return true;
}
