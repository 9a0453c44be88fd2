/* What is measured and recorded. These hold no pointers, so they cross pipes as they are. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLE_METRICS_MAX 24

/* A further figure, saved under its name in the result's row. */
struct metric {
    char name[32];
    double value;
};

struct sample {
    uint64_t iterations;     /* operations timed, by all threads */
    double real_ns;          /* per operation, as one thread sees it */
    double cpu_ns;           /* likewise, in CPU time */
    double items_per_second; /* all threads together */
    unsigned metric_count;
    struct metric metrics[SAMPLE_METRICS_MAX];
};

/* Adds a metric, or replaces the one of that name. */
void sample_set_metric(struct sample *sample, const char *name, double value);

/* NULL if the sample has none of that name. */
const struct metric *sample_metric(const struct sample *sample, const char *name);

/* Sorts the values, of which there is at least one, and returns the middle one: the higher, if two. */
double middle_value(double *values, size_t count);

/* Cases with one sweep name differ only in x, and in y if that is named. Axis names carry their unit. */
struct sweep_point {
    char name[32]; /* empty for a case in no sweep */
    char x_name[40];
    char y_name[40];
    double x;
    double y;
};

struct case_info {
    char suite[16];
    char name[96];   /* without the suite, and with no slash */
    char input[200]; /* the input, in words */
    bool headline;   /* has a speed target, and leads tables */
    struct sweep_point sweep;
};

/* One repetition of one row: the median of the rounds that one process timed. */
struct measurement {
    struct case_info info;
    uint64_t input_hash; /* equal only for the same work, on any host */
    char kernel[40];
    unsigned threads;
    unsigned repetition; /* rows with the same number took turns in one process, so they pair up */
    char skipped[160];   /* why the row has no sample; empty if it has one */
    struct sample sample;
};
