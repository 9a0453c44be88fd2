/* Talking to a PostgreSQL server. An error carries the server's own words, never the connection string. */
#pragma once

#include <libpq-fe.h>

#include "base/error.h"

/* The text values of a query's $1, $2... */
#define PARAMETERS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* As psql's -d, -h, -p and -U: a connection string overrides the others, and NULL leaves it to libpq. */
struct server_address {
    const char *conninfo;
    const char *host;
    const char *port;
    const char *user;
};

/* Refuses an unsupported version. NULL on failure. */
PGconn *server_connect_to(const struct server_address *address, struct error *err);

static inline PGconn *server_connect(const char *conninfo, struct error *err)
{
    return server_connect_to(&(struct server_address){.conninfo = conninfo}, err);
}

/* For a server on this host. Waits for the backend to end, or it would compete with what is timed next. */
void server_disconnect(PGconn *server);

static inline int server_major(const PGconn *server)
{
    return PQserverVersion(server) / 10000;
}

/* Whether a result is a success. If not, sets the error. */
bool server_succeeded(const PGconn *server, const PGresult *result, struct error *err);

/* Runs statements that take no parameters, and drops their results. */
bool server_run(PGconn *server, const char *sql, struct error *err);

/* The rows as text, for the caller to PQclear(); NULL on failure. parameters may be NULL. */
PGresult *server_query(PGconn *server, const char *sql, const char *const *parameters, struct error *err);

/* Runs each statement that a query returns, in a transaction of its own. */
bool server_run_returned(PGconn *server, const char *sql, const char *const *parameters, struct error *err);

/* Gets the first column of a row in binary form; data is NULL for SQL's null. */
typedef bool server_row_fn(void *context, const uint8_t *data, size_t size, struct error *err);

/* Starts a query, so that several servers can work at once. server_receive() must follow. */
bool server_send(PGconn *server, const char *sql, const char *const *parameters, struct error *err);

/* Takes the rows one at a time, in constant memory. After a failure the connection can only be closed. */
bool server_receive(PGconn *server, server_row_fn *take, void *context, struct error *err);

static inline bool server_stream(PGconn *server, const char *sql, const char *const *parameters,
                                 server_row_fn *take, void *context, struct error *err)
{
    return server_send(server, sql, parameters, err) && server_receive(server, take, context, err);
}

/* A field as a whole number; -1 if it is null or negative. */
int64_t field_number(const PGresult *result, int row, int column);

/* False for null. */
static inline bool field_is_true(const PGresult *result, int row, int column)
{
    return PQgetvalue(result, row, column)[0] == 't';
}

/* A number as the text of a query's parameter. */
struct number_text {
    char text[24];
};

struct number_text number_text(uint64_t number);
