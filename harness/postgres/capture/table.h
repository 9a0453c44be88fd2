/* Finds the table to capture, and checks that this user can capture it from this server. */
#pragma once

#include "postgres/capture/transaction.h"
#include "workloads/capture/facts.h"

/* An identifier has up to 63 bytes in the server's encoding, and each may become three in UTF-8. */
#define QUOTED_NAME_BYTES 192

struct table {
    char oid[16];
    char name[2 * QUOTED_NAME_BYTES];         /* qualified and quoted, so safe in SQL */
    char page_reader[QUOTED_NAME_BYTES + 16]; /* pageinspect's get_raw_page, likewise */
    enum relation_kind kind;
    bool shared;  /* among all databases */
    bool catalog; /* logical decoding reads it, so a slot's catalog_xmin applies */

    /* Of its server. */
    bool on_standby;
    bool sends_feedback; /* a standby that keeps its primary from removing rows that our snapshot sees */
    bool on_unix_socket;
};

/* Leaves a read-committed transaction open. */
bool table_find(struct connection *connection, const char *name, struct table *table, struct error *err);
