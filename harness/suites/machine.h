/* The parts of suite `machine`, which measures the hardware's own limits. */
#pragma once

#include "suites/suite.h"

/* The suite's kernels. A case belongs to one part, and takes only that part's. */
enum machine_kernel {
    MACHINE_CORE_TO_CORE,
    MACHINE_LOAD,
    MACHINE_READ,
    MACHINE_WRITE,
    MACHINE_KERNEL_COUNT,
};

/* Indexes of a case's settings. */
enum machine_setting {
    MACHINE_PART,         /* its first kernel */
    MACHINE_MEMBER_BYTES, /* each thread's working set */
};

/* The working sets of a team, for MACHINE_LOAD or for the streaming kernels. NULL on failure. */
struct working_sets *working_sets_open(struct team *team, uint64_t bytes, unsigned line_bytes, bool chased,
                                       struct error *err);
void working_sets_close(struct working_sets *sets);

/* Whether the kernel, run once, really does its work. This also warms the caches. */
bool working_sets_check(struct working_sets *sets, enum machine_kernel kernel);

void working_sets_time(struct working_sets *sets, enum machine_kernel kernel, uint64_t duration_ns,
                       struct sample *sample);
