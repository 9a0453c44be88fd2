/* A repetition in a fresh process, since memory layout varies more between processes than within one. */
#pragma once

#include "run/run.h"

/* The words that come before the run's own arguments in `visbench worker`. */
#define WORKER_ARGUMENTS 3

struct worker_method {
    const struct plan *plan;
    const char **arguments; /* those of `visbench run`, from which a worker makes the same plan */
    size_t argument_count;
};

/* A run_method's repeat(), for a struct worker_method. */
bool worker_repeat(void *context, struct recorder *recorder, unsigned repetition, struct error *err);

/* What a worker is told besides the run's arguments. */
struct worker_orders {
    int pipe;
    unsigned repetition;
    uint64_t memory_bytes; /* the parent's figure, so that both skip the same cases */
};

bool worker_read_orders(struct worker_orders *orders, int count, const char **words, struct error *err);

/* Times every step and sends the rows up the pipe. A failure goes that way too. */
void worker_serve(const struct plan *plan, const struct worker_orders *orders);

/* Sends a failure that came before worker_serve(). */
void worker_fail(const struct worker_orders *orders, const struct error *failure);
