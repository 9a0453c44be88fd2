/* Managers with one flaw each, which the history checker must find. */
#pragma once

#include "xid/manager.h"

enum flaw {
    FLAW_BARE_FETCH_ADD,   /* allocates an XID without marking its slot first */
    FLAW_PLAIN_BATCHES,    /* reserves XIDs that no snapshot knows of */
    FLAW_RACY_COUNTER,     /* two sessions can get the same XID */
    FLAW_STALE_SNAPSHOTS,  /* a session keeps its first one */
    FLAW_TORN_SNAPSHOTS,   /* xip is read later than xmax */
    FLAW_UNSTEADY_ANSWERS, /* the original of a snapshot follows clog, while its copy does not */
    FLAW_HIDDEN_XMIN,      /* the horizon is not told of snapshots */
    FLAW_LOST_OVERFLOW,    /* snapshots forget that sub-XIDs overflowed */
    FLAW_HASTY_HORIZON,    /* the horizon ignores running XIDs */
    FLAW_STUCK_HORIZON,
};

struct xact_design flawed_design(enum flaw flaw);
