/* What a census means to whoever runs the database. */
#pragma once

#include "census.h"
#include "report/pool.h"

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

struct advice inspect_advise(struct pool *pool, const struct scene *scene, const struct census *census);
