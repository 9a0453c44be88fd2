/* Finds the table to capture, and checks that this user can capture it from this server. */
#pragma once

#include "postgres/server.h"

struct table {
    char oid[16];
    char name[280];        /* qualified and quoted, so safe in SQL */
    char page_reader[160]; /* pageinspect's get_raw_page, likewise */
    bool on_standby;
};

/* Afterwards the session finds only built-in names, and has no time limits. */
bool table_find(PGconn *server, const char *name, struct table *table, struct error *err);

/* Begins a repeatable-read transaction that holds the table in access share mode. */
bool table_lock(PGconn *server, const struct table *table, struct error *err);
