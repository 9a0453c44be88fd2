/* What a workload comes to in rows and XIDs. No seed changes these, so memory can be sized before play. */
#pragma once

#include "workloads/workload.h"

#define OVERFLOW_SUBXIDS 65u /* one more than a backend can advertise */

/* What happens to a row after it is written. */
enum fate {
    FATE_NONE,
    FATE_DELETED,
    FATE_LOCKED,
    FATE_SHARE_LOCKED,
    FATE_UPDATED,
    FATE_UPDATED_WHILE_LOCKED,
    FATE_COUNT,
};

static inline bool fate_makes_version(enum fate fate)
{
    return fate >= FATE_UPDATED;
}

struct plan {
    uint32_t rows_per_page;
    uint64_t rows;
    uint64_t fates[FATE_COUNT];
    uint64_t changes;    /* rows that are locked or updated */
    uint64_t multixacts; /* of two members each */
    uint64_t writers;    /* transactions that insert, lock or update */
    uint64_t savepoints; /* writers that take a sub-XID */
    uint64_t window;
    uint64_t span;          /* at most this many XIDs from first_xid to xmax */
    uint64_t clog_xids;     /* room for XIDs from first_xid */
    uint64_t subtrans_xids; /* room for XIDs from xmin; 0 to keep no pg_subtrans */
};

struct plan plan_workload(const struct workload *workload);

/* How many running transactions, other than the one at xmin, write nothing to the table. */
uint32_t idle_count(const struct workload *workload, uint64_t writers_in_window);

/* The narrowest window that holds these, the idle ones, the one at xmin and the one before xmax. */
uint64_t window_needed(const struct workload *workload, uint64_t writers, uint64_t savepoints);

static inline uint64_t share_of(uint64_t count, uint32_t share)
{
    return (count * share + SHARE_ALL / 2) / SHARE_ALL;
}

/* Picks exactly `wanted` of the next `left` items, any set of them as likely as another. */
struct quota {
    uint32_t wanted;
    uint32_t left;
};

static inline bool quota_picks(struct quota *quota, struct rng *rng)
{
    const bool picked = quota->wanted > 0 && rng_below(rng, quota->left) < quota->wanted;

    quota->left--;
    quota->wanted -= picked;
    return picked;
}
