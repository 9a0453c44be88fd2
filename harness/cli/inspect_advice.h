/* What a census means to whoever runs the database. */
#pragma once

#include "report/pool.h"
#include "workloads/census.h"

#define CAUSES_MAX 6

struct cause {
    const char *name; /* for programs */
    const char *text; /* what is wrong, and what to do about it */
    double weight;
};

struct advice {
    struct cause causes[CAUSES_MAX]; /* the worst first */
    size_t count;
    const char *conclusion;
};

struct advice inspect_advise(struct pool *pool, const struct dataset *dataset, const struct census *census);
