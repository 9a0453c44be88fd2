/* Talking to a PostgreSQL server. An error carries the server's own words, never the connection string. */
#pragma once

#include <libpq-fe.h>

#include "base/error.h"

/* The text values of a query's $1, $2... */
#define PARAMETERS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* conninfo is as for psql -d; NULL leaves it all to the environment. Refuses an unsupported version. */
PGconn *server_connect(const char *conninfo, struct error *err);

static inline int server_major(const PGconn *server)
{
    return PQserverVersion(server) / 10000;
}

/* Runs statements that take no parameters, and drops their results. */
bool server_run(PGconn *server, const char *sql, struct error *err);

/* The rows as text, for the caller to PQclear(); NULL on failure. parameters may be NULL. */
PGresult *server_query(PGconn *server, const char *sql, const char *const *parameters, struct error *err);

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

/* A column of the first row, as a number; 0 for null. */
uint64_t result_number(const PGresult *result, int column);
