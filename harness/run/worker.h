/*
 * Each repetition runs in a worker: a fresh process, since memory layout varies more between processes than
 * within one. A worker is this program with the same arguments, after `worker PIPE REPETITION MEMORY`. It
 * makes the same plan, and sends its rows up the pipe.
 */
#pragma once

#include "common/progress.h"
#include "run/plan.h"

/* For main(), before all else. Remembers the command line, and in a worker takes those four words off it. */
bool worker_read_arguments(int *argc, const char ***argv, struct error *err);

bool is_worker(void);

/* In a worker, the memory_bytes of the parent's plan, so that both skip the same cases. Otherwise 0. */
uint64_t worker_memory_bytes(void);

/* In a worker, hands a failure to the parent, which prints it. */
void worker_fail(const struct error *failure);

/* How a worker times a case. With no function, it calls worker_time_case() without a server. */
struct case_timer {
    void *context;
    bool (*time)(void *context, const struct case_run *run, const struct repetition_plan *repetition,
                 struct measurement *rows, struct error *err);
};

/* case_run_time() on pinned threads, with the latency between their CPUs probed where that matters. */
bool worker_time_case(const struct plan *plan, const struct case_run *run,
                      const struct repetition_plan *repetition, const struct server_side *server,
                      struct measurement *rows, struct error *err);

/* In a worker: times every case of the plan. */
bool worker_serve(const struct plan *plan, const struct case_timer *timer, struct error *err);

struct row_receiver {
    void *context;
    bool (*receive)(void *context, const struct measurement *row, struct error *err);
    struct progress *progress; /* counts rows */
};

/* In the parent: starts a worker, and receives its rows until it ends or interrupt_pending(). */
bool worker_run(const struct plan *plan, const struct case_timer *timer, unsigned repetition,
                const struct row_receiver *receiver, struct error *err);
