/* One case at one thread count: built, checked, then timed. */
#pragma once

#include "measure/rounds.h"
#include "suites/suite.h"

struct case_run {
    struct bench_case bench;
    unsigned threads;
    size_t kernels[CASE_KERNELS_MAX]; /* for suite_kernel(); each gives a row */
    size_t kernel_count;
    char skipped[160]; /* why no row can run; empty if they can */
};

static inline bool case_run_is_in(const struct case_run *run, unsigned repetition)
{
    return run->bench.max_repetitions == 0 || repetition < run->bench.max_repetitions;
}

/* What a real server does in a case, as SERVER_KERNEL. */
struct server_side {
    void *context;
    /* Gets what the suite's open() returned, before any kernel is checked. May be NULL. */
    void (*attach)(void *context, void *opened);
    bool (*sample)(void *context, uint64_t duration_ns, struct sample *sample, struct error *err);
};

struct repetition_plan {
    unsigned number;
    struct suite_options options;
    struct pace pace;
};

/*
 * Builds the input, checks every kernel, and only then times them in shuffled rounds. Fills
 * rows[run->kernel_count], skipped ones too. pool may be NULL for a skipped case, and server for one without.
 */
bool case_run_time(const struct case_run *run, const struct repetition_plan *repetition,
                   struct thread_pool *pool, const struct server_side *server, struct measurement *rows,
                   struct error *err);

/* "suite/case/kernel/threads:N" */
struct row_name {
    char text[192];
};

struct row_name row_name(const struct case_info *info, const char *kernel, unsigned threads);
