/* The check that a transaction manager passes before it is timed. */
#pragma once

#include "measure/team.h"
#include "xid/manager.h"

/* Plays a short history on the team, across the wrap, and verifies it. */
bool check_manager(const struct xact_design *design, struct team *team, uint64_t seed, struct error *err);
