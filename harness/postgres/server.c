#include "postgres/server.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/number.h"
#include "workloads/capture/reader.h"

#define EXIT_WAIT_MS 2000

static bool fail_with(enum error_kind kind, const char *message, struct error *err)
{
    int length = (int)strlen(message);

    while (length > 0 && message[length - 1] == '\n')
        length--;
    return error_set(err, kind, "%.*s", length, message);
}

/* The SQLSTATE classes that mean a bad name, a bad value or a missing right. */
static bool blames_input(const char *state)
{
    static const char classes[][3] = {"0A", "22", "3F", "42"};

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strncmp(state, classes[i], 2) == 0)
            return true;
    return false;
}

bool server_succeeded(const PGconn *server, const PGresult *result, struct error *err)
{
    const ExecStatusType status = PQresultStatus(result);

    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_SINGLE_TUPLE)
        return true;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

    if (state == NULL)
        return fail_with(ERROR_FAILED, PQerrorMessage(server), err);
    return error_set(err, blames_input(state) ? ERROR_INPUT : ERROR_FAILED, "the server says: %s",
                     PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

PGconn *server_connect_to(const struct server_address *address, struct error *err)
{
    /* tcp_user_timeout keeps a request to a server that has vanished, or its cancellation, from hanging. */
    const char *const keys[] = {
        "fallback_application_name", "tcp_user_timeout", "host", "port", "user", "dbname", NULL};
    const char *const values[] = {"visbench",    "10000",           address->host, address->port,
                                  address->user, address->conninfo, NULL};
    PGconn *server = PQconnectdbParams(keys, values, true);

    if (PQstatus(server) != CONNECTION_OK)
        fail_with(ERROR_INPUT, PQerrorMessage(server), err);
    else if (server_major(server) < CAPTURE_OLDEST_SERVER || server_major(server) > CAPTURE_NEWEST_SERVER)
        error_format(err, ERROR_INPUT, "the server is PostgreSQL %d; only %d to %d are supported",
                     server_major(server), CAPTURE_OLDEST_SERVER, CAPTURE_NEWEST_SERVER);
    else
        return server;
    PQfinish(server);
    return NULL;
}

void server_disconnect(PGconn *server)
{
    if (server == NULL)
        return;
    struct pollfd ending = {.fd = (int)syscall(SYS_pidfd_open, PQbackendPID(server), 0), .events = POLLIN};

    PQfinish(server);
    poll(&ending, 1, EXIT_WAIT_MS);
    close(ending.fd);
}

bool server_run(PGconn *server, const char *sql, struct error *err)
{
    PGresult *result = PQexec(server, sql);
    const bool done = server_succeeded(server, result, err);

    PQclear(result);
    return done;
}

static int count_parameters(const char *const *parameters)
{
    int count = 0;

    while (parameters != NULL && parameters[count] != NULL)
        count++;
    return count;
}

PGresult *server_query(PGconn *server, const char *sql, const char *const *parameters, struct error *err)
{
    PGresult *result =
        PQexecParams(server, sql, count_parameters(parameters), NULL, parameters, NULL, NULL, 0);

    if (server_succeeded(server, result, err))
        return result;
    PQclear(result);
    return NULL;
}

bool server_run_returned(PGconn *server, const char *sql, const char *const *parameters, struct error *err)
{
    PGresult *statements = server_query(server, sql, parameters, err);
    bool done = statements != NULL;

    for (int i = 0; done && i < PQntuples(statements); i++)
        done = server_run(server, PQgetvalue(statements, i, 0), err);
    PQclear(statements);
    return done;
}

bool server_send(PGconn *server, const char *sql, const char *const *parameters, struct error *err)
{
    const int binary = 1;

    if (PQsendQueryParams(server, sql, count_parameters(parameters), NULL, parameters, NULL, NULL, binary) &&
        PQsetSingleRowMode(server))
        return true;
    return fail_with(ERROR_FAILED, PQerrorMessage(server), err);
}

bool server_receive(PGconn *server, server_row_fn *take, void *context, struct error *err)
{
    bool going = true;

    for (PGresult *row; going && (row = PQgetResult(server)) != NULL; PQclear(row)) {
        going = server_succeeded(server, row, err);
        if (going && PQntuples(row) == 1)
            going = take(context, PQgetisnull(row, 0, 0) ? NULL : (const uint8_t *)PQgetvalue(row, 0, 0),
                         (size_t)PQgetlength(row, 0, 0), err);
    }
    return going;
}

int64_t field_number(const PGresult *result, int row, int column)
{
    uint64_t number;

    return number_parse(PQgetvalue(result, row, column), 0, INT64_MAX, &number) ? (int64_t)number : -1;
}

struct number_text number_text(uint64_t number)
{
    struct number_text printed;

    snprintf(printed.text, sizeof printed.text, "%" PRIu64, number);
    return printed;
}
