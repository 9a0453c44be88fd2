/* A fresh backend that has the module loaded and is pinned to one CPU. */
#pragma once

#include "postgres/server.h"

/* NULL on failure. */
PGconn *backend_open(const char *conninfo, unsigned cpu, struct error *err);

/* Calls one of the module's functions without waiting, so that several backends can work at once. */
bool backend_send(PGconn *backend, const char *function, const void *order, size_t size, struct error *err);
bool backend_receive(PGconn *backend, void *answer, size_t size, struct error *err);

/* Also takes NULL. Waits for the process to end, which would otherwise compete with what is timed next. */
void backend_close(PGconn *backend);
