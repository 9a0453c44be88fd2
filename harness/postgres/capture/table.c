#include "postgres/capture/table.h"

#include <stdio.h>

#include "mvcc/page.h"

/* A pooler's copy of is_superuser may be stale or absent, so ask the server. */
static bool check_superuser(PGconn *server, struct error *err)
{
    PGresult *role = server_query(
        server, "SELECT pg_catalog.current_setting('is_superuser')::pg_catalog.bool, current_user", NULL,
        err);

    if (role == NULL)
        return false;
    const bool allowed =
        field_is_true(role, 0, 0) ||
        error_set(err, ERROR_INPUT,
                  "role \"%s\" is not a superuser; only one can read raw pages and transaction logs",
                  PQgetvalue(role, 0, 1));

    PQclear(role);
    return allowed;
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
    PGresult *facts =
        server_query(server,
                     "SELECT current_setting('block_size'), pg_is_in_recovery(),"
                     " current_setting('hot_standby_feedback')::bool"
                     "  AND EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming'),"
                     " inet_client_addr() IS NULL",
                     NULL, err);

    if (facts == NULL)
        return false;
    const unsigned block_size = (unsigned)field_number(facts, 0, 0);

    table->on_standby = field_is_true(facts, 0, 1);
    table->sends_feedback = field_is_true(facts, 0, 2);
    table->on_unix_socket = field_is_true(facts, 0, 3);
    PQclear(facts);
    return block_size == PAGE_BYTES ||
           error_set(err, ERROR_INPUT, "the server's block size is %u; only %u is supported", block_size,
                     PAGE_BYTES);
}

/* The function must be the extension's own: its schema may be one in which anybody can create another. */
static bool find_page_reader(PGconn *server, struct table *table, struct error *err)
{
    PGresult *found = server_query(
        server,
        "SELECT extversion, (SELECT pronamespace::regnamespace || '.get_raw_page' FROM pg_proc p"
        "  JOIN pg_depend ON classid = p.tableoid AND objid = p.oid AND refclassid = e.tableoid AND refobjid "
        "= e.oid"
        "  WHERE deptype = 'e' AND proname = 'get_raw_page' AND oidvectortypes(proargtypes) = 'text, bigint')"
        " FROM pg_extension e WHERE extname = 'pageinspect'",
        NULL, err);
    const char *where = table->on_standby ? "on the primary" : "there";

    if (found == NULL)
        return false;
    table->page_reader[0] = '\0';
    if (PQntuples(found) == 0)
        error_format(err, ERROR_INPUT,
                     "database \"%s\" lacks pageinspect, and capture creates nothing; run CREATE EXTENSION "
                     "pageinspect %s",
                     PQdb(server), where);
    else if (PQgetisnull(found, 0, 1))
        error_format(err, ERROR_INPUT,
                     "database \"%s\" has pageinspect %s, and capture needs 1.9 or later; run ALTER "
                     "EXTENSION pageinspect UPDATE %s",
                     PQdb(server), PQgetvalue(found, 0, 0), where);
    else
        snprintf(table->page_reader, sizeof table->page_reader, "%s", PQgetvalue(found, 0, 1));
    PQclear(found);
    return table->page_reader[0] != '\0';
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

static enum relation_kind kind_of(char relkind)
{
    switch (relkind) {
    case 'r':
        return RELATION_TABLE;
    case 'm':
        return RELATION_MATERIALIZED_VIEW;
    case 't':
        return RELATION_TOAST;
    default:
        return RELATION_UNKNOWN;
    }
}

static bool check_kind(PGconn *server, struct table *table, struct error *err)
{
    /* The system catalogs, and their TOAST tables, have OIDs below 12,000. */
    PGresult *facts =
        server_query(server,
                     "SELECT $1::oid::regclass, relkind,"
                     " relpersistence <> 't' AND amhandler = 'heap_tableam_handler'::regproc, relispopulated,"
                     " relisshared, c.oid < 12000 OR current_setting('wal_level') = 'logical' AND"
                     "  (SELECT option_value::bool FROM pg_options_to_table(reloptions)"
                     "   WHERE option_name = 'user_catalog_table')"
                     " FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = $1::oid"
                     " LEFT JOIN pg_am a ON a.oid = relam",
                     PARAMETERS(table->oid), err);

    if (facts == NULL)
        return false;
    const char relkind = PQgetvalue(facts, 0, 1)[0];
    const bool lasting_heap = field_is_true(facts, 0, 2);
    const bool populated = field_is_true(facts, 0, 3);

    snprintf(table->name, sizeof table->name, "%s", PQgetvalue(facts, 0, 0));
    table->kind = kind_of(relkind);
    table->shared = field_is_true(facts, 0, 4);
    table->catalog = field_is_true(facts, 0, 5);
    PQclear(facts);
    if (relkind == 'p')
        return refuse_partitioned(server, table, err);
    if (table->kind == RELATION_UNKNOWN || !lasting_heap)
        return error_set(
            err, ERROR_INPUT,
            "%s is not an ordinary heap table, a materialized view or a TOAST table: views, indexes, "
            "sequences, foreign and temporary tables cannot be captured",
            table->name);
    return populated || error_set(err, ERROR_INPUT,
                                  "%s has not been populated, so there is nothing to capture", table->name);
}

bool table_find(struct connection *connection, const char *name, struct table *table, struct error *err)
{
    PGconn *server = connection->server;

    return transaction_begin(connection, TRANSACTION_USER_PATH, err) && check_superuser(server, err) &&
           resolve_name(server, name, table, err) &&
           transaction_begin(connection, TRANSACTION_READ_COMMITTED, err) &&
           check_server(server, table, err) && find_page_reader(server, table, err) &&
           check_kind(server, table, err);
}
