/* The cases that the server takes part in, and their inputs. */
#pragma once

#include "postgres/module/orders.h"
#include "postgres/server.h"
#include "run/plan.h"

#define BACKENDS_MAX 2u

/* A run_request's adapt_case(): keeps those cases, and adds the server to them. */
bool versus_adapt_case(struct bench_case *bench);

/* NULL for a case of the xid suite, which needs no input. */
const struct server_input *server_input_of(const struct case_info *info);

/*
 * Builds the inputs that the plan needs in one cluster: the real tables, or all the others. For the others,
 * an older snapshot must be held from before this to the end.
 */
bool server_inputs_build(PGconn *server, const struct plan *plan, bool real_tables, struct error *err);
