#include "postgres/capture/table.h"

#include <stdio.h>
#include <string.h>

#include "mvcc/page.h"

/* We are a superuser: nothing on the user's search path may stand in for a built-in function or operator. */
static const char session_settings[] =
    "SET search_path = pg_catalog, pg_temp;"
    "SELECT set_config(name, '0', false) FROM pg_settings"
    " WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')";

static bool is_true(const PGresult *result, int column)
{
    return PQgetvalue(result, 0, column)[0] == 't';
}

static bool check_superuser(PGconn *server, struct error *err)
{
    const char *superuser = PQparameterStatus(server, "is_superuser");

    if (superuser != NULL && strcmp(superuser, "on") == 0)
        return true;
    return error_set(err, ERROR_INPUT,
                     "role \"%s\" is not a superuser; only one can read raw pages and transaction logs",
                     PQuser(server));
}

static bool resolve_name(PGconn *server, const char *name, struct table *table, struct error *err)
{
    PGresult *found =
        server_query(server, "SELECT pg_catalog.to_regclass($1)::pg_catalog.oid", PARAMETERS(name), err);

    if (found == NULL)
        return error_locate(err, "table %s", name);
    snprintf(table->oid, sizeof table->oid, "%s", PQgetvalue(found, 0, 0));
    PQclear(found);
    if (table->oid[0] != '\0')
        return true;
    return error_set(err, ERROR_INPUT,
                     "table %s does not exist in database \"%s\"; as in SQL, a name with capitals or spaces "
                     "needs double quotes: '\"My Table\"'",
                     name, PQdb(server));
}

static bool check_server(PGconn *server, struct table *table, struct error *err)
{
    PGresult *facts = server_query(server,
                                   "SELECT current_setting('block_size'), pg_is_in_recovery(),"
                                   " (SELECT extnamespace::regnamespace || '.get_raw_page'"
                                   "  FROM pg_extension WHERE extname = 'pageinspect')",
                                   NULL, err);

    if (facts == NULL)
        return false;
    const unsigned block_size = (unsigned)result_number(facts, 0);

    table->on_standby = is_true(facts, 1);
    snprintf(table->page_reader, sizeof table->page_reader, "%s", PQgetvalue(facts, 0, 2));
    PQclear(facts);
    if (block_size != PAGE_BYTES)
        return error_set(err, ERROR_INPUT, "the server's block size is %u; only %u is supported", block_size,
                         PAGE_BYTES);
    if (table->page_reader[0] == '\0')
        return error_set(err, ERROR_INPUT,
                         "database \"%s\" lacks pageinspect, and capture creates nothing; run "
                         "CREATE EXTENSION pageinspect %s",
                         PQdb(server), table->on_standby ? "on the primary" : "there");
    return true;
}

/* The list goes straight to standard error: it may be far longer than an error message. */
static bool refuse_partitioned(PGconn *server, const struct table *table, struct error *err)
{
    PGresult *leaves =
        server_query(server, "SELECT relid::text FROM pg_partition_tree($1::oid) WHERE isleaf ORDER BY 1",
                     PARAMETERS(table->oid), err);

    if (leaves == NULL)
        return false;
    const int count = PQntuples(leaves);

    for (int i = 0; i < count; i++)
        fprintf(stderr, "  %s\n", PQgetvalue(leaves, i, 0));
    PQclear(leaves);
    return error_set(err, ERROR_INPUT, "%s is partitioned and has no pages of its own; %s", table->name,
                     count > 0 ? "capture one of the partitions listed above" : "it has no partitions yet");
}

static bool check_kind(PGconn *server, struct table *table, struct error *err)
{
    PGresult *facts =
        server_query(server,
                     "SELECT $1::oid::regclass, relkind = 'p', relkind = 'r' AND relpersistence <> 't'"
                     " AND amhandler = 'heap_tableam_handler'::regproc"
                     " FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = $1::oid"
                     " LEFT JOIN pg_am a ON a.oid = relam",
                     PARAMETERS(table->oid), err);

    if (facts == NULL)
        return false;
    const bool partitioned = is_true(facts, 1);
    const bool plain = is_true(facts, 2);

    snprintf(table->name, sizeof table->name, "%s", PQgetvalue(facts, 0, 0));
    PQclear(facts);
    if (partitioned)
        return refuse_partitioned(server, table, err);
    return plain ||
           error_set(err, ERROR_INPUT,
                     "%s is not an ordinary heap table: views, indexes, sequences, TOAST, foreign and "
                     "temporary tables cannot be captured",
                     table->name);
}

bool table_find(PGconn *server, const char *name, struct table *table, struct error *err)
{
    return check_superuser(server, err) && resolve_name(server, name, table, err) &&
           server_run(server, session_settings, err) && check_server(server, table, err) &&
           check_kind(server, table, err);
}

bool table_lock(PGconn *server, const struct table *table, struct error *err)
{
    char sql[512];

    /* Neither statement takes a snapshot, so a rewrite of the table cannot come after ours. */
    snprintf(sql, sizeof sql,
             "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; LOCK TABLE ONLY %s IN ACCESS SHARE MODE",
             table->name);
    return server_run(server, sql, err);
}
