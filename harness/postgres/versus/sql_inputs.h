/* Builds the tables of the sql suite. */
#pragma once

#include "postgres/versus/sql_cases.h"

/* Builds only what the plan needs, and then has the kernels agree on the answer of each query. */
bool sql_inputs_build(const struct plan *plan, struct error *err);
