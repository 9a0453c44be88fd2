#include "plan.h"

#include <link.h>

#include <access/tableam.h>
#include <access/xact.h>
#include <executor/executor.h>
#include <executor/nodeAgg.h>
#include <nodes/nodeFuncs.h>
#include <utils/fmgroids.h>
#include <utils/snapmgr.h>

#include "seq_scan.h"

struct walk {
    struct judge *judge; /* made for the query's first scan, and shared by the others */
    List *counted_by;    /* as in seq_scan_take_over(), for the children of the node being walked */
};

/* Where the server's own functions are. */
static uintptr_t server_code_start, server_code_end;

/* For dl_iterate_phdr(), which starts with the program and stops at a result of 1. */
static int find_server_code(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            server_code_end = program->dlpi_addr + segment->p_vaddr + segment->p_memsz;
            if (server_code_start == 0)
                server_code_start = server_code_end - segment->p_memsz;
        }
    }
    return 1;
}

void plan_init(void)
{
    dl_iterate_phdr(find_server_code, NULL);
}

static bool is_server_code(ExecProcNodeMtd function)
{
    return (uintptr_t)function >= server_code_start && (uintptr_t)function < server_code_end;
}

/* False if an extension has put its own function in the node, which must go on seeing every row. */
static bool runs_server_code(const PlanState *node)
{
    return is_server_code(node->ExecProcNode) && is_server_code(node->ExecProcNodeReal);
}

/* Whether the node computes nothing but count(*), over all its input as one group. */
static bool only_counts(const AggState *state)
{
    const Agg *plan = (const Agg *)state->ss.ps.plan;

    if (plan->aggstrategy != AGG_PLAIN || plan->groupingSets != NIL || DO_AGGSPLIT_COMBINE(plan->aggsplit) ||
        state->numtrans != 1)
        return false;
    const Aggref *call = state->pertrans[0].aggref;

    return call->aggfnoid == F_COUNT_ && call->aggfilter == NULL;
}

/* Whether skipping a row skips no filter, and no expression that could fail or have an effect. */
static bool only_passes_rows(const Plan *plan)
{
    ListCell *cell;

    foreach (cell, plan->targetlist) {
        const Expr *column = lfirst_node(TargetEntry, cell)->expr;

        if (!IsA(column, Var) && !IsA(column, Const))
            return false;
    }
    return plan->qual == NIL;
}

static bool visit(PlanState *node, void *context)
{
    struct walk *walk = context;
    List *above = walk->counted_by, *below = NIL;
    /* The walker also visits a node's subplans, whose rows do not go to it. */
    const bool is_counted =
        above != NIL && !list_member_ptr(node->state->es_subplanstates, node) && only_passes_rows(node->plan);

    /* A custom scan may drive its children in ways of its own. */
    if (IsA(node, CustomScanState))
        return false;
    if (IsA(node, SeqScanState) &&
        ((ScanState *)node)->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine() &&
        runs_server_code(node)) {
        if (walk->judge == NULL)
            walk->judge = judge_create(node->state->es_snapshot);
        seq_scan_take_over((SeqScanState *)node, walk->judge, is_counted ? above : NIL);
    } else if (IsA(node, AggState) && only_counts((AggState *)node) && runs_server_code(node)) {
        below = list_make1(node);
    } else if (IsA(node, AppendState) && is_counted && runs_server_code(node)) {
        below = lappend(list_copy(above), node);
    }
    walk->counted_by = below;
    planstate_tree_walker(node, visit, walk);
    walk->counted_by = above;
    return false;
}

void plan_take_over(QueryDesc *query)
{
    const EState *estate = query->estate;

    /* Serializable transactions check each tuple for conflicts, and a scrollable cursor may turn back. */
    if (IsolationIsSerializable() || (estate->es_top_eflags & EXEC_FLAG_BACKWARD) ||
        estate->es_snapshot == InvalidSnapshot || estate->es_snapshot->snapshot_type != SNAPSHOT_MVCC)
        return;
#if PG_VERSION_NUM < 170000
    if (OldSnapshotThresholdActive())
        return;
#endif
    MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);

    visit(query->planstate, &(struct walk){0});
    MemoryContextSwitchTo(outer);
}
