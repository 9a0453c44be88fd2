/* The transactions that the xid suite's threads run on one manager. */
#pragma once

#include "xid/manager.h"

enum xid_shape {
    SHAPE_ASSIGN,   /* begin, assign, discard */
    SHAPE_COMMIT,   /* begin, assign, write clog, leave the running set */
    SHAPE_SNAPSHOT, /* as that, with a snapshot first, which is copied and freed */
};

struct xid_recipe {
    enum xid_shape shape;
    unsigned idle_connections;
    unsigned savepoints;      /* for SHAPE_SNAPSHOT: each is written in and released */
    uint32_t read_only_share; /* for SHAPE_SNAPSHOT: these only take the snapshot */
};

struct xid_load;

uint64_t xid_load_bytes(const struct xid_recipe *recipe, unsigned threads);

/* Returns NULL on failure. */
struct xid_load *xid_load_create(const struct xact_design *design, const struct xid_recipe *recipe,
                                 unsigned threads, uint64_t seed, struct error *err);

/* A contention_job's work. */
unsigned xid_load_work(void *load, unsigned member, unsigned count);

/* The mean number of XIDs listed by the snapshots since the last call. False if there were no snapshots. */
bool xid_load_take_listed(struct xid_load *load, double *mean);

void xid_load_free(struct xid_load *load);
