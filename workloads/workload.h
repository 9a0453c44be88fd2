/* A description of a table and its writers, for the simulator to play. Shares are parts per million. */
#pragma once

#include "base/random.h"
#include "scene.h"

struct workload {
    uint32_t pages;                /* full pages to leave; with 0, only logs and a snapshot are made */
    uint32_t row_bytes;            /* a tuple with its header: 36 for three integers, 185 to a page */
    uint32_t rows_per_transaction; /* 0 loads the whole table in one */
    uint32_t history;              /* transactions that ended first, leaving only their clog status */

    uint32_t aborted;     /* of transactions */
    uint32_t deleted;     /* of rows, by one later transaction that commits */
    uint32_t multixact;   /* of rows, updated while locked, so that xmax is a multixact with an updater */
    uint32_t hinted;      /* of rows, which a reader has already visited */
    uint32_t all_visible; /* of pages, which vacuum has cleaned and flagged */

    uint32_t running; /* top-level transactions still running at the snapshot, spread over the window */
    uint32_t window;  /* xmax - xmin; 0 with some running makes it cover the XID of every row */
    bool overflowed;  /* one of the running transactions has more than 64 sub-XIDs */
};

/* One transaction's worth of hinted three-integer rows on 64 pages, and nobody running. */
struct workload workload_defaults(void);

/* The most memory that workload_play() takes. */
uint64_t workload_bytes(const struct workload *workload);

/* The same workload and seed give the same bytes on every host. Release the scene with scene_free(). */
bool workload_play(struct scene *scene, const struct workload *workload, uint64_t seed, struct error *err);
