/* The server's own function as one more rival in a snapshot, clog, page or vacuum case. */
#pragma once

#include <postgres.h>

#include <executor/spi.h>

#include "postgres/module/backend.h"
#include "suites/kernel_suite.h"

struct rival;

/* What the server does for one family of kernels. */
struct server_function {
    const char *suite;
    const struct kernel_family *family;
    void (*run)(struct rival *rival);   /* on the current view */
    void (*check)(struct rival *rival); /* likewise, against the reference rule */
};

/* NULL for a suite that the server has no part in. */
const struct server_function *server_function_of(const char *suite);

struct rival {
    const struct server_function *function;
    const struct kernel_input *input;
    struct backend_dataset *datasets; /* in the order of the input's */
    bool first_scan;

    size_t turn;
    const struct view *view;
    struct backend_dataset *dataset; /* the view's */
    bool locked;                     /* we hold that dataset's buffer locks */
    uint32_t *xids;                  /* our copy of a view of XIDs */
    void *answers;
    SPIPlanPtr *queries; /* for each dataset, if a whole query is timed too */
};

/* Needs the first four fields and an SPI connection. The memory goes with that connection. */
void rival_equip(struct rival *rival, bool with_query);
void rival_check(struct rival *rival);
void rival_sample(struct rival *rival, struct team *team, uint64_t duration_ns, struct sample *sample);
