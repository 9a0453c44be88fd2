/* Another extension with an executor hook. It hides every second row of a scan that lies under the top node.
 */
#define PGDLLEXPORT __attribute__((visibility("default")))
#include <postgres.h>

#include <executor/executor.h>
#include <fmgr.h>

PG_MODULE_MAGIC;

static ExecutorStart_hook_type next_hook;
static ExecProcNodeMtd next_row;

static TupleTableSlot *every_second_row(PlanState *node)
{
    TupleTableSlot *hidden = next_row(node);

    return TupIsNull(hidden) ? NULL : next_row(node);
}

static void start_query(QueryDesc *query, int flags)
{
    (next_hook != NULL ? next_hook : standard_ExecutorStart)(query, flags);
    PlanState *scan = outerPlanState(query->planstate);

    if (scan != NULL && IsA(scan, SeqScanState)) {
        next_row = scan->ExecProcNodeReal;
        ExecSetExecProcNode(scan, every_second_row);
    }
}

PGDLLEXPORT void _PG_init(void); /* NOLINT: the server chose the name */

void _PG_init(void)
{
    next_hook = ExecutorStart_hook;
    ExecutorStart_hook = start_query;
}
