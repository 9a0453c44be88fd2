/* The input of a snapshot, clog, hint, page or vacuum case: datasets, cut into views. */
#pragma once

#include "measure/memory.h"
#include "suites/kernel_case.h"

struct view {
    size_t dataset;      /* its index */
    const uint8_t *data; /* pages, 32-bit XIDs or 16-bit infomasks */
    size_t units;        /* how many of those */
    uint64_t items;      /* the operations in a pass: tuples, XIDs or infomasks */
};

struct kernel_input {
    struct kernel_case settings;
    struct dataset *datasets;
    size_t dataset_count;
    bool owns_datasets;
    struct view *views;
    size_t view_count;
    size_t unit_bytes;
    void *streams;
    struct region clog_copy;
    bool lacks_huge_pages;
    uint64_t hash;
};

/*
 * With datasets, borrows them in place of the case's own. They must be like those: the same number of XIDs
 * in clog before xmin, if XIDs are drawn from there. Close the input whether or not this succeeds.
 */
bool kernel_input_open(struct kernel_input *input, const struct bench_case *bench,
                       const struct suite_options *options, struct dataset *datasets, size_t dataset_count,
                       struct error *err);
void kernel_input_close(struct kernel_input *input);
