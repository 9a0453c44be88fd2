/* What is in a capture, and what one scan of it has to look up. */
#pragma once

#include "workloads/capture/reader.h"

/* A tuple may count under several of these. */
enum tuple_trait {
    TRAIT_ANY,
    TRAIT_VISIBLE,
    TRAIT_FROZEN,
    TRAIT_HINTED, /* xmin is marked committed or aborted, but not frozen */
    TRAIT_LOCKED,
    TRAIT_MULTIXACT,
    TRAIT_RUNNING, /* the inserter or the deleter */
    TRAIT_ABORTED, /* the inserter */
    TRAIT_DELETED,

    /* Counted only if the horizon is known. */
    TRAIT_DEAD,
    TRAIT_HELD_BACK,

    /* What a scan does for it, which on an all-visible page is nothing. */
    TRAIT_NEEDS_CLOG,
    TRAIT_NEEDS_HINT,
    TRAIT_NEEDS_SEARCH, /* an XID is inside the snapshot's window */
    TRAIT_NEEDS_MEMBERS,
    TRAIT_COUNT,
};

struct log_use {
    uint64_t pages; /* distinct */
    uint64_t
        reads; /* from the file, with SLRU_DEFAULT_BUFFERS buffers that start empty and are reused in turn */
};

struct census {
    uint64_t tuples[TRAIT_COUNT];
    uint64_t lines[LP_DEAD + 1]; /* by enum line_state */
    uint64_t all_visible_pages;
    uint64_t empty_pages;
    struct log_use clog;
    struct log_use subtrans;
    uint32_t oldest_unfrozen; /* XID_INVALID if there is none */
};

/* Streams the heap, so memory does not grow with it. */
bool census_take(struct census *census, const struct capture *capture, struct error *err);
