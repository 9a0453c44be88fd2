/* Checks and times any family of kernels: the common part of the snapshot, clog, hint, page and vacuum
 * suites. */
#pragma once

#include "suites/kernel_family.h"

extern const struct kernel_family snapshot_family;
extern const struct kernel_family clog_family;
extern const struct kernel_family hint_family;
extern const struct kernel_family page_family;
extern const struct kernel_family vacuum_family;

/* As suite.open(). With datasets, the case runs on those: see kernel_input_open(). */
void *kernel_suite_open(const struct kernel_family *family, const struct bench_case *bench,
                        const struct suite_options *options, struct team *team, struct dataset *datasets,
                        size_t dataset_count, uint64_t *input_hash, struct error *err);
enum check_outcome kernel_suite_check(void *opened, size_t kernel, struct error *err);
bool kernel_suite_sample(void *opened, size_t kernel, uint64_t duration_ns, struct sample *sample,
                         struct error *err);
void kernel_suite_close(void *opened);

/*
 * For a rival from outside the family. It should take the views in turn, carrying on where its last sample
 * stopped; and before each pass, untimed, copy the view to its own memory and then warm all of the copy. A
 * case with one view that scans do not change is neither copied again nor warmed.
 */
const struct kernel_input *kernel_suite_input(const void *opened);
void warm_cache(const void *data, size_t bytes);

/* Defines NAME_suite from NAME_family and the file's kernel_at() and list_cases(). */
#define DEFINE_KERNEL_SUITE(stem)                                                                            \
    static void *open_case(const struct bench_case *bench, const struct suite_options *options,              \
                           struct team *team, uint64_t *input_hash, struct error *err)                       \
    {                                                                                                        \
        return kernel_suite_open(&stem##_family, bench, options, team, NULL, 0, input_hash, err);            \
    }                                                                                                        \
                                                                                                             \
    const struct suite stem##_suite = {.name = #stem,                                                        \
                                       .takes_workload = true,                                               \
                                       .kernel = kernel_at,                                                  \
                                       .list_cases = list_cases,                                             \
                                       .open = open_case,                                                    \
                                       .check = kernel_suite_check,                                          \
                                       .sample = kernel_suite_sample,                                        \
                                       .close = kernel_suite_close}
