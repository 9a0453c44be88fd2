/* What the program asks of the module. Both are built from one source tree, so these cross as raw bytes. */
#pragma once

#include "run/step.h"

/* In a suite that has the server as a rival, it comes first, and the family's own kernels follow. */
#define SERVER_KERNEL 0u

static inline struct kernel_id kernel_beside_server(struct kernel_id (*family)(size_t), size_t index)
{
    return index == SERVER_KERNEL ? (struct kernel_id)KERNEL_ID(ROLE_SERVER, "postgres") : family(index - 1);
}

/* On the server's row: nanoseconds a row in a whole query over the same pages. */
#define QUERY_METRIC "query_ns"

/* How the server's side of a case is built and run. */
struct server_input {
    char name[24];   /* in inputs.sql */
    bool first_scan; /* the pages start every pass without hints */
    bool with_query; /* QUERY_METRIC is measured too */
};

/* One repetition of one case. The answer is a struct measurement for each kernel. Pointers mean nothing. */
struct case_order {
    struct server_input input;
    struct step step;
    struct suite_options options;
    struct pace pace;
    unsigned repetition;
};

/* One backend's part in a sample of transactions. */
struct transaction_order {
    uint64_t start_ns; /* on the monotonic clock, so that backends run together */
    uint64_t duration_ns;
    bool with_snapshot;
};

struct transaction_tally {
    uint64_t transactions;
    uint64_t start_ns, end_ns;
    uint64_t cpu_ns;
};
