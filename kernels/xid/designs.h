/* The rival designs. On Arm each is built twice, with LSE atomics and with load/store-exclusive loops. */
#pragma once

#include "lock/build.h"
#include "xid/manager.h"

/* A row a design: its symbol, its name and its role. The first is the baseline. */
#define EACH_XACT_DESIGN(X)                                                                                  \
    X(xact_pg_model, "pg-model", ROLE_MODEL)                                                                 \
    X(xact_lease_xip, "auto", ROLE_CHOICE)                                                                   \
    X(xact_mutex, "mutex", ROLE_RIVAL)                                                                       \
    X(xact_spinlock, "spinlock", ROLE_RIVAL)                                                                 \
    X(xact_ticket, "ticket", ROLE_RIVAL)                                                                     \
    X(xact_mcs, "mcs", ROLE_RIVAL)                                                                           \
    X(xact_fetch_add, "fetch-add", ROLE_RIVAL)                                                               \
    X(xact_lease_csn, "lease-csn", ROLE_RIVAL)                                                               \
    X(xact_limit, "limit-fetch-add", ROLE_CEILING)

#define DECLARE_DESIGN(symbol, name, role) extern const struct xact_design symbol##_base, symbol##_lse;
EACH_XACT_DESIGN(DECLARE_DESIGN)
