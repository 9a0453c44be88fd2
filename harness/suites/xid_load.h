/* The transactions that the xid suite's threads run on one manager. */
#pragma once

#include "suites/suite.h"
#include "xid/manager.h"

struct xid_load;

uint64_t xid_load_bytes(const struct bench_case *bench, unsigned threads);

/* Returns NULL on failure. */
struct xid_load *xid_load_create(const struct xact_design *design, const struct bench_case *bench,
                                 unsigned threads, uint64_t seed, struct error *err);

/* A timed_job's pass. */
uint64_t xid_load_pass(void *load, unsigned thread, unsigned batch);

/* The mean number of XIDs listed by the snapshots since the last call. False if there were no snapshots. */
bool xid_load_take_listed(struct xid_load *load, double *mean);

void xid_load_free(struct xid_load *load);
