/* One case on one team: checked, then timed. Needs libc alone, so a server module can link it. */
#pragma once

#include "suites/suite.h"

#define STEP_KERNELS_MAX 64

/* How long to spend. */
struct pace {
    unsigned repetitions;
    unsigned rounds;
    unsigned spare_rounds; /* more, for a case whose samples keep to their length */
    uint64_t sample_ns;
};

struct step {
    const struct suite *suite;
    struct bench_case bench;
    unsigned threads;
    size_t kernels[STEP_KERNELS_MAX]; /* indexes into the suite's table: a row each */
    size_t kernel_count;
    char skipped[160]; /* why no row can run; empty if they can */
};

/* The pace of a depth, for a run of this many samples a round. The fewer they are, the more rounds. */
struct pace pace_of_depth(enum run_depth depth, uint64_t samples);

/* "suite/case/kernel/threads:N" */
struct row_name {
    char text[192];
};

struct row_name row_name(const struct case_info *info, const char *kernel, unsigned threads);

/*
 * Builds the input, checks every kernel, and only then times them in shuffled rounds. Fills
 * rows[step->kernel_count], skipped ones too. A skipped step needs no team.
 */
bool step_time(const struct step *step, const struct suite_options *options, const struct pace *pace,
               struct team *team, unsigned repetition, struct measurement *rows, struct error *err);
