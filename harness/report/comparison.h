/* Two runs held against each other. Every ratio is the other run's time over the base run's. */
#pragma once

#include "report/document.h"
#include "report/run.h"
#include "report/statistics.h"

struct row_pair {
    const struct run_row *base;
    const struct run_row *other;
    struct estimate ratio;
    struct estimate one_scan;
    bool unstable;
    bool gated;      /* has an interval, and no moved vCPU could explain a change */
    bool regression; /* slower beyond what chance does to so many rows */
};

static inline bool pair_prepares(const struct row_pair *pair)
{
    return pair->base->median[Q_PREPARE] > 0 || pair->other->median[Q_PREPARE] > 0;
}

/* A geometric mean over shared rows. */
struct mean_ratio {
    size_t rows;
    struct estimate ratio;
    struct estimate one_scan;
};

struct suite_means {
    const char *suite;
    struct mean_ratio all;
    struct mean_ratio auto_only;
};

enum unshared_reason {
    ONLY_IN_BASE,
    ONLY_IN_OTHER,
    DIFFERENT_INPUT,
    UNSHARED_REASON_COUNT,
};

struct unshared_row {
    const struct run_row *row;
    enum unshared_reason reason;
};

struct difference {
    const char *what;
    const char *base;
    const char *other;
};

struct comparison {
    const struct run *base;
    const struct run *other;
    struct row_pair *pairs; /* in the base's order */
    size_t pair_count;
    struct suite_means *means;
    size_t mean_count;
    struct unshared_row *unshared;
    size_t unshared_count;
    struct difference *differences;
    size_t difference_count;
    size_t verdicts[VERDICT_COUNT];
    size_t unstable;
    size_t regressions;
};

/* The first run against each of the others. */
struct comparisons {
    struct pool pool;
    struct comparison *items;
    size_t count;
    size_t gated;
    size_t regressions;
};

/* Borrows the runs. Free the pool afterwards. */
void comparisons_make(struct comparisons *all, const struct run_set *set);

/* Whether two runs' cases of one name were the same work. */
bool same_work(const struct run *base, const struct run_case *a, const struct run *other,
               const struct run_case *b);

/* Everything, as text, Markdown or CSV. */
void comparisons_write(struct document *doc, const struct comparisons *all);
void comparisons_write_json(FILE *out, const struct comparisons *all);

/* Parts of that, for a page. */
void comparison_write_differences(struct document *doc, const struct comparison *comparison);
void comparison_write_winners(struct document *doc, const struct comparison *comparison);
void comparison_write_means(struct document *doc, const struct comparison *comparison);
