/* Asks the server for the facts that go into capture.ini. Call these under the snapshot and the lock. */
#pragma once

#include "mvcc/snapshot.h"
#include "postgres/capture/table.h"

/* The server's settings, and the table's size and freeze limits. */
bool describe_table(PGconn *server, const struct table *table, struct capture_facts *facts,
                    struct error *err);

/*
 * The running transactions, the horizon that VACUUM would use for this table if we were not here, and what
 * holds it. The horizon is XID_INVALID where a standby cannot tell.
 */
bool describe_transactions(PGconn *server, const struct table *table, const struct snapshot *snapshot,
                           struct capture_facts *facts, uint32_t *horizon, struct error *err);
