/*
 * visscan makes PostgreSQL's sequential scans test visibility with the page kernel. Each file calls only
 * those below it:
 *
 *   visscan.c    the settings, and the hook that sees each query
 *   plan.c       chooses the plan nodes to take over
 *   seq_scan.c   stands in for a SeqScan node: it reads pages, and returns or counts their rows
 *   judge.c      lists a page's visible tuples, with the kernel or with the server's test
 *   back_off.c   gives pages to the server where the kernel does not pay
 *   next_page.c  finds the page to prefetch
 *   verify.c     holds the kernel's answer against the server's
 *   hints.c      stores the hints that the server's rules allow
 *   statuses.c   reads clog
 */

/* Release 15's headers do not mark the two symbols that the server looks up. */
#define PGDLLEXPORT __attribute__((visibility("default")))
#include <postgres.h>

#include <executor/executor.h>
#include <fmgr.h>
#include <utils/builtins.h>
#include <utils/guc.h>

#include "judge.h"
#include "mvcc/page.h"
#include "plan.h"
#include "settings.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "visscan knows the scans and the hint rules of PostgreSQL 15 to 18 only"
#endif

PG_MODULE_MAGIC;

struct settings settings = {.mode = MODE_AUTO};

static ExecutorRun_hook_type next_hook;

#if PG_VERSION_NUM >= 180000
#define RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define RUN_ARGUMENTS query, direction, count
#else
#define RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool execute_once
#define RUN_ARGUMENTS query, direction, count, execute_once
#endif

/* A query's counts take in those of the queries that its functions run. */
static void report(const struct counters *before)
{
    if (counters.pages == before->pages)
        return;
    ereport(NOTICE,
            errmsg("visscan: the kernel judged " UINT64_FORMAT " of " UINT64_FORMAT " pages; " UINT64_FORMAT
                   " tuples were left to the server; " UINT64_FORMAT " rows were counted a page at a time",
                   counters.kernel_pages - before->kernel_pages, counters.pages - before->pages,
                   counters.server_tuples - before->server_tuples,
                   counters.counted_rows - before->counted_rows));
}

/* By its first run, other extensions' ExecutorStart hooks have done what they will to a plan's nodes. */
static void run_query(RUN_PARAMETERS)
{
    const struct counters before = counters;

    if (settings.mode != MODE_OFF && !query->already_executed)
        plan_take_over(query);
    (next_hook != NULL ? next_hook : standard_ExecutorRun)(RUN_ARGUMENTS);
    if (settings.report)
        report(&before);
}

/* The server checks a library's major release when it loads it, but not its block size. */
static void require_block_size(void)
{
    const char *size = GetConfigOption("block_size", false, false);

    if (BLCKSZ != PAGE_BYTES || pg_strtoint32(size) != BLCKSZ)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("visscan needs a block size of %u bytes", PAGE_BYTES),
                errdetail("This server's is %s, and the library was built for %d.", size, BLCKSZ));
}

PGDLLEXPORT void _PG_init(void); /* NOLINT: the server chose the name, and declares it from release 16 on */

void _PG_init(void)
{
    static const struct config_enum_entry modes[] = {{"auto", MODE_AUTO, false},
                                                     {"server", MODE_SERVER, false},
                                                     {"off", MODE_OFF, false},
                                                     {NULL, 0, false}};

    require_block_size();
    DefineCustomEnumVariable("visscan.mode", "Chooses how sequential scans test visibility.",
                             "auto uses the page kernel, server uses visscan's scan with the server's test, "
                             "and off leaves scans alone.",
                             &settings.mode, MODE_AUTO, modes, PGC_USERSET, 0, NULL, NULL, NULL);
    /* Its errors show the headers of tuples, and a user must not undo an administrator's choice to check. */
    DefineCustomBoolVariable("visscan.verify",
                             "Also asks the server about every tuple, and raises an error if it disagrees.",
                             NULL, &settings.verify, false, PGC_SUSET, 0, NULL, NULL, NULL);
    DefineCustomBoolVariable("visscan.report", "Sends a notice of what visscan did for each query.", NULL,
                             &settings.report, false, PGC_USERSET, 0, NULL, NULL, NULL);
    MarkGUCPrefixReserved("visscan");
    plan_init();
    next_hook = ExecutorRun_hook;
    ExecutorRun_hook = run_query;
}
