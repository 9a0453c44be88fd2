/* What a census means to whoever runs the database: the causes of a slow scan, and what to do about them. */
#pragma once

#include "diagnosis/cost.h"
#include "report/pool.h"

struct cause {
    const char *name; /* for programs */
    const char *text; /* what is wrong, and what to do about it */
    double ms;        /* what it adds to a scan */
    bool lasting;     /* if not, only the next scan pays */
};

struct diagnosis {
    const char *conclusion;
    struct cause causes[CAUSE_KINDS]; /* those that matter: the lasting ones first, then by cost */
    size_t cause_count;
    const char **notes; /* what the capture leaves out, and what had to be assumed */
    size_t note_count;
    struct scan_estimate estimate;
};

/* The texts are in the pool. */
struct diagnosis diagnose(struct pool *pool, const struct capture *capture, const struct census *census);

/* A whole number, with all its digits. */
const char *count_text(struct pool *pool, double count);
/* Two digits, since an estimate has no more. */
const char *ms_text(struct pool *pool, double ms);
