/* A case of the xid suite, in which our threads and the server's backends take turns on the same CPUs. */
#pragma once

#include "run/plan.h"

/* Fills rows[step->kernel_count], from a fresh process and fresh backends. */
bool transactions_time_step(const char *conninfo, const struct plan *plan, const struct step *step,
                            unsigned repetition, struct measurement *rows, struct error *err);
