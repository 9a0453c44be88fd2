/* The cases that the server takes part in: the usual suites, cut down, with `postgres` as a further kernel.
 */
#pragma once

#include "postgres/module/orders.h"
#include "postgres/server.h"
#include "run/plan.h"

#define SNAPSHOT_TRANSACTION_CASE "begin-snapshot-commit"
#define BACKENDS_MAX 2u

/* Ends with NULL. They only list: the module and transactions.c do the timing. */
extern const struct suite *const versus_suites[];

/* NULL for a case of the xid suite, which needs no input. */
const struct server_input *server_input_of(const struct case_info *info);

/* Builds every input that the plan needs. An older snapshot must be held from before this to the end. */
bool server_inputs_build(PGconn *server, const struct plan *plan, struct error *err);
