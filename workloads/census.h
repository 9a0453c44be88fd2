/* What is in a capture, and what a server has to look up to scan it. */
#pragma once

#include "workloads/lookup_counter.h"

/* A tuple may count under several of these. */
enum tuple_trait {
    TRAIT_ANY,
    TRAIT_VISIBLE,
    TRAIT_FROZEN,
    TRAIT_HINTED, /* xmin is marked committed or aborted, but not frozen */
    TRAIT_LOCKED,
    TRAIT_MULTIXACT,
    TRAIT_RUNNING,     /* the inserter or the deleter */
    TRAIT_UNCOMMITTED, /* the inserter is running */
    TRAIT_ABORTED,     /* the inserter */
    TRAIT_DELETED,

    /* Where the horizon is unknown, the snapshot's xmin stands in, and nothing counts as pruned. */
    TRAIT_DEAD,
    TRAIT_HELD_BACK,
    TRAIT_PRUNED, /* the next scan removes it */

    /* What a scan does for it, which on an all-visible page is nothing. */
    TRAIT_NEEDS_CLOG,
    TRAIT_NEEDS_HINT,
    TRAIT_NEEDS_SEARCH, /* an XID is inside the snapshot's window */
    TRAIT_NEEDS_MEMBERS,
    TRAIT_COUNT,
};

enum lookup_purpose {
    LOOKUPS_OF_EVERY_SCAN,
    LOOKUPS_TO_SET_HINTS, /* these two are made by the next scan only */
    LOOKUPS_TO_PRUNE,
    LOOKUP_PURPOSES,
};

/* The running top-level transactions that do the most of something, the worst first. */
struct culprits {
    uint32_t xids[3];
    size_t count; /* may be more than are listed */
};

struct census {
    uint64_t tuples[TRAIT_COUNT];
    uint64_t bytes[TRAIT_COUNT]; /* with padding and line pointers */
    uint64_t untested_tuples;    /* on all-visible pages */
    uint64_t lines[LP_DEAD + 1]; /* by LP_ state */

    uint64_t all_visible_pages;
    uint64_t empty_pages;
    uint64_t pages_needing_hints;
    uint64_t last_pages_without_rows; /* that vacuum must keep now */
    uint64_t last_pages_without_live_rows;

    struct lookup_counts lookups[LOOKUP_PURPOSES];
    struct log_use logs[LOG_KINDS];

    struct culprits inserters;         /* of uncommitted tuples */
    struct culprits multixact_members; /* of the multixacts that every scan reads */
    struct culprits overflowed;        /* as far as the captured pg_subtrans shows */
    uint32_t mean_held_back_deleter;   /* XID_INVALID if no tuple is held back */
    uint32_t oldest_unfrozen;          /* XID_INVALID if there is none */
};

/* Streams the heap, so memory does not grow with it. Fails if the rows differ from expected.ctid. */
bool census_take(struct census *census, const struct capture *capture, struct error *err);
