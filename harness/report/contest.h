/* What the rows of one contest say about each other. */
#pragma once

#include "report/run.h"
#include "report/statistics.h"
#include "report/text.h"

bool kernel_is_ceiling(const char *kernel);
/* The server, a model of it or the plain rule: what our kernels are measured against. */
bool row_is_yardstick(const struct row *row);
/* Whether the middle half of its repetitions spans more than UNSTABLE_SPREAD of their median. */
bool row_is_unstable(const struct row *row);
#define UNSTABLE_SPREAD 0.10

/* The kernel's name without its instruction set. */
const char *row_algorithm(struct pool *pool, const struct row *row);
bool same_algorithm(const struct row *a, const struct row *b);

/* The logarithms of a quantity's positive values, sorted, in room for REPETITIONS_MAX. May be empty. */
struct sample_set row_logs(const struct row *row, enum quantity quantity, double *room);

/* These are all NAN if a row is NULL or lacks the quantity. */
struct estimate row_estimate(const struct row *row, enum quantity quantity);
/* base's time over row's, paired by repetition. */
struct estimate speedup(const struct row *base, const struct row *row, enum quantity time);

bool clearly_faster(const struct row *row, const struct row *rival, enum quantity time);

/* The operations after which row has repaid its preparation: NAN if it has none, INFINITY if it never does.
 */
double break_even(const struct row *base, const struct row *row);

bool contest_has(const struct contest *contest, enum quantity quantity);

/* Who won. A ceiling never does, and `auto` only by beating the kernels that it chooses from. */
struct standing {
    const struct row *leader; /* by median; NULL if there were not two to choose from */
    struct name_list tied;    /* kernels that the leader is not clearly faster than */
    bool algorithm_wins;      /* those are all builds of the leader's algorithm */
};

struct standing contest_standing(const struct contest *contest, enum quantity time);
/* The leader's name, with "~" after it if it is not clearly ahead. */
const char *standing_text(struct pool *pool, struct standing standing);

/* The title of its case, and the thread count unless that is 1. */
const char *contest_title(struct pool *pool, const struct contest *contest);

bool sweep_is_core_to_core(const struct sweep *sweep);
/* Whether the case is shown on its own and not only as a point in a sweep. */
bool case_stands_alone(const struct run_case *bench);
/* Whether a summary shows this thread count: the least, and in a case about contention two and the most. */
bool contest_is_key(const struct contest *contest);
/* The contest that speaks for a case: of those with the most kernels, the one with the most threads. */
const struct contest *case_main_contest(const struct run_case *bench);
/* " on 8 threads", or nothing for one. */
const char *on_threads(struct pool *pool, unsigned threads);
