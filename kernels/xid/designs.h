/* The rival designs. On Arm each is built twice, with LSE atomics and with load/store-exclusive loops. */
#pragma once

#include "lock/build.h"
#include "xid/manager.h"

/* A row a design: its symbol and its name. The first is the baseline. */
#define EACH_XACT_DESIGN(X)                                                                                  \
    X(xact_pg_model, "pg-model")                                                                             \
    X(xact_lease_xip, "auto")                                                                                \
    X(xact_mutex, "mutex")                                                                                   \
    X(xact_spinlock, "spinlock")                                                                             \
    X(xact_ticket, "ticket")                                                                                 \
    X(xact_mcs, "mcs")                                                                                       \
    X(xact_fetch_add, "fetch-add")                                                                           \
    X(xact_lease_csn, "lease-csn")                                                                           \
    X(xact_limit, "limit-fetch-add")

#define DECLARE_DESIGN(symbol, name) extern const struct xact_design symbol##_base, symbol##_lse;
EACH_XACT_DESIGN(DECLARE_DESIGN)
