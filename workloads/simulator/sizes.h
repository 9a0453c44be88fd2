/* What a workload comes to in rows and XIDs. No seed changes these, so memory can be sized in advance. */
#pragma once

#include "workloads/workload.h"

#define OVERFLOW_SUBXIDS 65u /* one more than a backend can advertise */

#define TRAFFIC_MEMBERS_MAX 8u /* of one multixact */

/* What is done to a row of a fixed table after it is inserted. */
enum action {
    ACTION_NONE,
    ACTION_DELETED,
    ACTION_LOCKED,
    ACTION_SHARE_LOCKED,
    ACTION_UPDATED,
    ACTION_UPDATED_WHILE_LOCKED,
    ACTION_COUNT,
};

static inline bool action_makes_version(enum action action)
{
    return action >= ACTION_UPDATED;
}

struct sizes {
    /* With traffic, these are upper bounds, and rows counts the versions of a row as one. */
    uint32_t rows_per_page;
    uint64_t rows;
    uint64_t changes; /* locks and updates of a row */
    uint64_t multixacts;
    uint64_t members;

    uint64_t actions[ACTION_COUNT];
    uint64_t writers;    /* transactions that write the table, apart from the load of traffic and the last */
    uint64_t savepoints; /* writers that take a sub-XID */
    uint64_t window;
    uint64_t span;          /* at most this many XIDs from first_xid to xmax */
    uint64_t clog_xids;     /* room for XIDs from first_xid */
    uint64_t subtrans_xids; /* room for XIDs from xmin; 0 to keep no pg_subtrans */
};

struct sizes sizes_of(const struct workload *workload);

/* With traffic, a transaction takes from 1 to this many rows. */
static inline uint64_t most_rows_per_transaction(const struct workload *workload)
{
    return 2 * max_u64(workload->rows_per_transaction, 1) - 1;
}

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
