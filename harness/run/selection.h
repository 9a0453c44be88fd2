/* Which rows a request selects. */
#pragma once

#include "run/plan.h"

/* Fills in the steps of a surveyed plan. Selecting no row is an error. */
bool select_steps(struct plan *plan, const struct suite *const *suites, struct error *err);
