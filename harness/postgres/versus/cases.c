#include "postgres/versus/cases.h"

#include <stdio.h>
#include <string.h>

/*
 * Inputs are built in this order, and those with one name are adjacent. In each cluster the ones that read
 * clog come first, because release 15 searches its buffers from the oldest. The last leaves writers running.
 */
static const struct {
    const char *suite, *name;
    struct server_input input;
    const char *words; /* where the suite's description does not fit */
} cases[] = {
    {"page", "accounts", {"accounts", .real_table = true}, NULL},
    {"page", "order-lines", {"order_lines", .real_table = true}, NULL},
    {"page", "queue", {"queue", .real_table = true}, NULL},
    {"page", "fk-parent", {"fk_parent", .real_table = true}, NULL},
    {"page", "standby", {"standby_vacuumed", .real_table = true}, NULL},
    {"page", "accounts-dram", {"accounts_dram", .real_table = true}, NULL},
    {"page", "order-lines-dram", {"order_lines_dram", .real_table = true}, NULL},
    {"page", "queue-dram", {"queue_dram", .real_table = true}, NULL},
    {"page", "fk-parent-dram", {"fk_parent_dram", .real_table = true}, NULL},
    {"page", "standby-dram", {"standby_vacuumed_dram", .real_table = true}, NULL},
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

bool versus_adapt_case(struct bench_case *bench)
{
    const size_t i = find_case(bench->info.suite, bench->info.name);

    if (i < COUNT_OF(cases)) {
        bench->threads = THREADS_ONE;
        if (cases[i].words != NULL)
            case_describe(bench, "%s", cases[i].words);
    } else if (bench->suite == &xid_suite && bench->info.headline) {
        bench->max_threads = BACKENDS_MAX;
    } else {
        return false;
    }
    bench->with_server = true;
    /* The tables that are too large for the caches take too long to build for a quick run. */
    bench->depth = strstr(bench->info.name, "-dram") != NULL ? DEPTH_DEFAULT : DEPTH_QUICK;
    return true;
}

static bool plan_needs(const struct plan *plan, const char *input_name)
{
    for (const struct case_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        const struct server_input *input = server_input_of(&run->bench.info);

        if (run->skipped[0] == '\0' && input != NULL && strcmp(input->name, input_name) == 0)
            return true;
    }
    return false;
}

static bool build_input(PGconn *server, const struct server_input *input, struct error *err)
{
    const char *sql = input->real_table ? "SELECT real_statements($1)" : "SELECT statements($1)";

    return server_run_returned(server, sql, PARAMETERS(input->name), err) ||
           error_locate(err, "building input %s", input->name);
}

bool server_inputs_build(PGconn *server, const struct plan *plan, bool real_tables, struct error *err)
{
    if (!server_run(server, "SELECT setseed(0)", err))
        return false;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i].input.name;

        if (cases[i].input.real_table != real_tables ||
            (i > 0 && strcmp(name, cases[i - 1].input.name) == 0) || !plan_needs(plan, name))
            continue;
        fprintf(stderr, "Building input %s\n", name);
        if (!build_input(server, &cases[i].input, err))
            return false;
    }
    /* Leaves the server's own processes nothing to write while we time. */
    return server_run(server, "CHECKPOINT", err);
}
