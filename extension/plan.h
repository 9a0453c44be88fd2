/* Chooses the nodes of a plan that visscan runs. The plan itself stays the server's. */
#pragma once

#include <postgres.h>

#include <executor/execdesc.h>

/* Call it once, first. */
void plan_init(void);

/* Call it before the query's first run. It leaves alone whatever visscan does not handle. */
void plan_take_over(QueryDesc *query);
