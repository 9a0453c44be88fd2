#include "postgres/versus/backend.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXIT_WAIT_MS 2000

PGconn *backend_open(const char *conninfo, unsigned cpu, struct error *err)
{
    PGconn *backend = server_connect(conninfo, err);
    char sql[64];

    snprintf(sql, sizeof sql, "SELECT visbench_pin(%u)", cpu);
    if (backend == NULL || server_run(backend, sql, err))
        return backend;
    PQfinish(backend);
    return NULL;
}

bool backend_send(PGconn *backend, const char *function, const void *order, size_t size, struct error *err)
{
    size_t length;
    unsigned char *text = PQescapeByteaConn(backend, order, size, &length);
    char sql[64];

    if (text == NULL)
        return error_out_of_memory(err);
    snprintf(sql, sizeof sql, "SELECT %s($1)", function);

    const bool sent = server_send(backend, sql, PARAMETERS((const char *)text), err);

    PQfreemem(text);
    return sent;
}

struct answer {
    void *data;
    size_t size;
};

static bool take_answer(void *context, const uint8_t *data, size_t size, struct error *err)
{
    const struct answer *answer = context;

    if (size != answer->size)
        return error_set(err, ERROR_FAILED, "the program and the module come from different builds");
    memcpy(answer->data, data, size);
    return true;
}

bool backend_receive(PGconn *backend, void *answer, size_t size, struct error *err)
{
    return server_receive(backend, take_answer, &(struct answer){answer, size}, err);
}

void backend_close(PGconn *backend)
{
    if (backend == NULL)
        return;
    struct pollfd ending = {.fd = (int)syscall(SYS_pidfd_open, PQbackendPID(backend), 0), .events = POLLIN};

    PQfinish(backend);
    poll(&ending, 1, EXIT_WAIT_MS);
    close(ending.fd);
}
