#include "postgres/versus/cases.h"

#include <stdio.h>
#include <string.h>

/*
 * Inputs are built in this order, and those with one name are adjacent. The ones that read clog come first,
 * because release 15 searches its buffers from the oldest. The last leaves writers running.
 */
static const struct {
    const char *suite, *name;
    struct server_input input;
    const char *words; /* where the suite's description does not fit */
} cases[] = {
    {"page", "oltp-hinted", {.name = "oltp"}, NULL},
    {"page", "oltp-unhinted", {"oltp", .first_scan = true}, NULL},
    {"vacuum", "oltp-hinted", {.name = "oltp"}, NULL},
    {"page", "bulk-hinted", {"bulk", .with_query = true}, NULL},
    {"page", "bulk-unhinted", {"bulk", .first_scan = true}, NULL},
    {"clog", "span-1m", {.name = "span-1m"}, NULL},
    {"page", "many-writers", {.name = "many-writers"}, NULL},
    {"page", "subxid-overflow", {.name = "subxid-overflow"}, NULL},
    {"page", "bulk-hinted-dram", {.name = "bulk-dram"}, NULL},
    {"snapshot", "xip-64", {.name = "xip-64"}, NULL},
    {"snapshot", "xip-64-single", {.name = "xip-64"}, NULL},
    {"snapshot", "xip-64-wide", {.name = "xip-64-wide"}, NULL},
    {"snapshot", "xip-1024", {.name = "xip-1024"}, NULL},
    {"vacuum",
     "held-back",
     {.name = "vacuum"},
     "64 hinted pages: 5% aborted, 10% dead, 10% held back, and 2% each being inserted and deleted"},
};

/* COUNT_OF(cases) if there is none. */
static size_t find_case(const char *suite, const char *name)
{
    size_t i = 0;

    while (i < COUNT_OF(cases) && (strcmp(cases[i].suite, suite) != 0 || strcmp(cases[i].name, name) != 0))
        i++;
    return i;
}

const struct server_input *server_input_of(const struct case_info *info)
{
    const size_t i = find_case(info->suite, info->name);

    return i < COUNT_OF(cases) ? &cases[i].input : NULL;
}

struct sieve {
    const struct suite *suite;
    case_sink_fn *add;
    void *sink;
};

static void sift_case(void *context, const struct bench_case *listed)
{
    const struct sieve *sieve = context;
    const char *name = listed->info.name;
    const size_t i = find_case(sieve->suite->name, name);
    struct bench_case bench = *listed;
    char kernels[1024];

    if (i < COUNT_OF(cases)) {
        bench.threads = THREADS_ONE;
        if (cases[i].words != NULL)
            snprintf(bench.info.input, sizeof bench.info.input, "%s", cases[i].words);
    } else if (sieve->suite == &xid_suite &&
               (strcmp(name, "begin-commit") == 0 || strcmp(name, SNAPSHOT_TRANSACTION_CASE) == 0)) {
        bench.threads = THREADS_SWEEP;
        bench.max_threads = BACKENDS_MAX;
    } else {
        return;
    }
    snprintf(kernels, sizeof kernels, "^postgres$|%s", listed->kernels != NULL ? listed->kernels : ".");
    bench.kernels = kernels;
    bench.depth = DEPTH_QUICK;
    sieve->add(sieve->sink, &bench);
}

#define DEFINE_VERSUS_SUITE(stem)                                                                            \
    static struct kernel_id stem##_kernel_at(size_t index)                                                   \
    {                                                                                                        \
        return kernel_beside_server(stem##_suite.kernel, index);                                             \
    }                                                                                                        \
                                                                                                             \
    static void stem##_list(const struct suite_options *options, case_sink_fn *add, void *sink)              \
    {                                                                                                        \
        stem##_suite.list_cases(options, sift_case, &(struct sieve){&stem##_suite, add, sink});              \
    }                                                                                                        \
                                                                                                             \
    static const struct suite versus_##stem = {                                                              \
        .name = #stem, .kernel = stem##_kernel_at, .list_cases = stem##_list}

DEFINE_VERSUS_SUITE(snapshot);
DEFINE_VERSUS_SUITE(clog);
DEFINE_VERSUS_SUITE(page);
DEFINE_VERSUS_SUITE(vacuum);
DEFINE_VERSUS_SUITE(xid);

const struct suite *const versus_suites[] = {&versus_snapshot, &versus_clog, &versus_page,
                                             &versus_vacuum,   &versus_xid,  NULL};

static bool plan_needs(const struct plan *plan, const char *input_name)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const struct server_input *input = server_input_of(&step->bench.info);

        if (step->skipped[0] == '\0' && input != NULL && strcmp(input->name, input_name) == 0)
            return true;
    }
    return false;
}

static bool build_input(PGconn *server, const char *name, struct error *err)
{
    PGresult *steps = server_query(server, "SELECT steps($1)", PARAMETERS(name), err);
    bool done = steps != NULL;

    for (int i = 0; done && i < PQntuples(steps); i++)
        done = server_run(server, PQgetvalue(steps, i, 0), err);
    PQclear(steps);
    return done || error_locate(err, "building input %s", name);
}

bool server_inputs_build(PGconn *server, const struct plan *plan, struct error *err)
{
    if (!server_run(server, "SELECT setseed(0)", err))
        return false;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i].input.name;

        if ((i > 0 && strcmp(name, cases[i - 1].input.name) == 0) || !plan_needs(plan, name))
            continue;
        fprintf(stderr, "Building input %s\n", name);
        if (!build_input(server, name, err))
            return false;
    }
    /* Leaves the server's own processes nothing to write while we time. */
    return server_run(server, "CHECKPOINT", err);
}
