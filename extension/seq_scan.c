/*
 * The scan's position and its pin stay in the server's heap descriptor, as the server would keep them. So the
 * server's own code still rescans, ends and parallelises the node. EvalPlanQual builds nodes of its own,
 * which never come here.
 */
#include "seq_scan.h"

#include <access/syncscan.h>
#include <executor/executor.h>
#include <executor/nodeAgg.h>
#include <miscadmin.h>
#include <pgstat.h>

#include "base/compiler.h"

struct seq_scan {
    ExecProcNodeMtd server_function;
    List *counted_by;
    struct judged_scan judged;
};

/* A node has no field for an extension's data. But only aggregates use this one of its expression context. */
#define SCAN_FIELD(node) ((node)->ss.ps.ps_ExprContext->ecxt_aggvalues)

#if PG_VERSION_NUM >= 170000
/* The stream's callbacks choose the blocks, for parallel and synchronized scans too. */
static Buffer pin_next_page(HeapScanDesc heap)
{
    return read_stream_next_buffer(heap->rs_read_stream, NULL);
}
#else
static BlockNumber next_block(HeapScanDesc heap)
{
    Relation table = heap->rs_base.rs_rd;
    ParallelBlockTableScanDesc shared = (ParallelBlockTableScanDesc)heap->rs_base.rs_parallel;

    if (heap->rs_nblocks == 0)
        return InvalidBlockNumber;
    if (shared != NULL) {
        if (!heap->rs_inited)
            table_block_parallelscan_startblock_init(table, heap->rs_parallelworkerdata, shared);
        return table_block_parallelscan_nextpage(table, heap->rs_parallelworkerdata, shared);
    }
    if (!heap->rs_inited)
        return heap->rs_startblock;
    const BlockNumber block = heap->rs_cblock + 1 < heap->rs_nblocks ? heap->rs_cblock + 1 : 0;

    /* A synchronized scan starts where another has got to, and goes round. */
    if (heap->rs_base.rs_flags & SO_ALLOW_SYNC)
        ss_report_location(table, block);
    return block == heap->rs_startblock ? InvalidBlockNumber : block;
}

static Buffer pin_next_page(HeapScanDesc heap)
{
    const BlockNumber block = next_block(heap);

    return block == InvalidBlockNumber
               ? InvalidBuffer
               : ReadBufferExtended(heap->rs_base.rs_rd, MAIN_FORKNUM, block, RBM_NORMAL, heap->rs_strategy);
}
#endif

/* Moves to the next page and lists its visible tuples. False at the end of the table. */
ALWAYS_INLINE bool next_page(struct seq_scan *scan, HeapScanDesc heap)
{
    if (BufferIsValid(heap->rs_cbuf))
        ReleaseBuffer(heap->rs_cbuf);
    heap->rs_cbuf = InvalidBuffer;
    CHECK_FOR_INTERRUPTS();
    heap->rs_cbuf = pin_next_page(heap);
    heap->rs_inited = BufferIsValid(heap->rs_cbuf);
    if (!heap->rs_inited) {
        heap->rs_cblock = InvalidBlockNumber;
        heap->rs_ctup.t_data = NULL;
        return false;
    }
    heap->rs_cblock = BufferGetBlockNumber(heap->rs_cbuf);
    ItemPointerSetBlockNumber(&heap->rs_ctup.t_self, heap->rs_cblock);
    heap->rs_cindex = 0;
    heap_page_prune_opt(heap->rs_base.rs_rd, heap->rs_cbuf);
    heap->rs_ntuples = judge_page(&scan->judged, heap);
    return true;
}

static TupleTableSlot *return_row(PlanState *state);

/* Whether the executor calls the function itself, or for EXPLAIN ANALYZE, and not through another extension.
 */
static bool is_called_directly(const PlanState *node, ExecProcNodeMtd function)
{
    return node->ExecProcNodeReal == function && (node->ExecProcNode == function || node->instrument != NULL);
}

/* Moves to the next page that has a visible tuple. NULL at the end of the table. */
static NEVER_INLINE HeapScanDesc next_page_with_rows(SeqScanState *node)
{
    struct seq_scan *scan = (struct seq_scan *)SCAN_FIELD(node);

    /* The server has begun the scan if it is parallel. */
    if (node->ss.ss_currentScanDesc == NULL)
        node->ss.ss_currentScanDesc =
            table_beginscan(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot, 0, NULL);
    HeapScanDesc heap = (HeapScanDesc)node->ss.ss_currentScanDesc;

    /* The server goes on from the row that this call leads to. */
    if (UNLIKELY(judge_gives_up(&scan->judged)) && is_called_directly(&node->ss.ps, return_row))
        ExecSetExecProcNode(&node->ss.ps, scan->server_function);
    while (next_page(scan, heap))
        if (heap->rs_ntuples > 0)
            return heap;
    ExecClearTuple(node->ss.ss_ScanTupleSlot);
    return NULL;
}

static inline bool is_on_a_row(const HeapScanDescData *heap)
{
    return heap != NULL && heap->rs_inited;
}

/* For seq_tup_read. */
static inline void count_as_read(Relation table, uint64 rows)
{
    if (pgstat_should_count_relation(table))
#if PG_VERSION_NUM >= 160000
        table->pgstat_info->counts.tuples_returned += (PgStat_Counter)rows;
#else
        table->pgstat_info->t_counts.t_tuples_returned += (PgStat_Counter)rows;
#endif
}

/* A slot that still holds the page's last row has its pin already, and need only forget that row's columns.
 */
ALWAYS_INLINE void store_row(BufferHeapTupleTableSlot *slot, HeapScanDesc heap)
{
    if (UNLIKELY(slot->buffer != heap->rs_cbuf || slot->base.tuple != &heap->rs_ctup)) {
        ExecStoreBufferHeapTuple(&heap->rs_ctup, &slot->base.base, heap->rs_cbuf);
        return;
    }
    slot->base.off = 0;
    slot->base.base.tts_nvalid = 0;
    slot->base.base.tts_tid = heap->rs_ctup.t_self;
}

/* Puts the next visible tuple in the scan slot. False at the end of the table. */
ALWAYS_INLINE bool next_row(SeqScanState *node)
{
    HeapScanDesc heap = (HeapScanDesc)node->ss.ss_currentScanDesc;

    CHECK_FOR_INTERRUPTS();
    if (LIKELY(is_on_a_row(heap) && heap->rs_cindex + 1 < heap->rs_ntuples))
        heap->rs_cindex++;
    else if ((heap = next_page_with_rows(node)) == NULL)
        return false;
    point_at_tuple(&heap->rs_ctup, heap, heap->rs_vistuples[heap->rs_cindex]);
    count_as_read(heap->rs_base.rs_rd, 1);
    store_row((BufferHeapTupleTableSlot *)node->ss.ss_ScanTupleSlot, heap);
    return true;
}

/* Does what ExecScan() would, without its two indirect calls for each row. */
static TupleTableSlot *return_row(PlanState *state)
{
    SeqScanState *node = (SeqScanState *)state;
    TupleTableSlot *slot = node->ss.ss_ScanTupleSlot;
    ExprContext *context = state->ps_ExprContext;
    ProjectionInfo *projection = state->ps_ProjInfo;

    for (;;) {
        ResetExprContext(context);
        if (!next_row(node))
            return projection != NULL ? ExecClearTuple(projection->pi_state.resultslot) : slot;
        context->ecxt_scantuple = slot;
        if (ExecQual(state->qual, context))
            return projection != NULL ? ExecProject(projection) : slot;
        InstrCountFiltered1(state, 1);
    }
}

static void count_as_returned(PlanState *node, uint64 rows)
{
    if (node->instrument != NULL)
        InstrUpdateTupleCount(node->instrument, (double)rows);
}

/*
 * The aggregate sets its count to zero only once it has fetched a row. So the first row is returned as usual,
 * and the call after it adds all the others to the count.
 */
static TupleTableSlot *count_rows(PlanState *state)
{
    SeqScanState *node = (SeqScanState *)state;
    HeapScanDesc heap = (HeapScanDesc)node->ss.ss_currentScanDesc;

    if (!is_on_a_row(heap) || !is_called_directly(state, count_rows))
        return return_row(state);
    struct seq_scan *scan = (struct seq_scan *)SCAN_FIELD(node);
    uint64 rows = heap->rs_ntuples - heap->rs_cindex - 1;

    ExecClearTuple(node->ss.ss_ScanTupleSlot);
    count_as_read(heap->rs_base.rs_rd, rows);
    while (next_page(scan, heap)) {
        rows += heap->rs_ntuples;
        count_as_read(heap->rs_base.rs_rd, heap->rs_ntuples);
    }
    AggStatePerGroup count = linitial_node(AggState, scan->counted_by)->pergroups[0];
    ListCell *between;

    count->transValue = Int64GetDatum(DatumGetInt64(count->transValue) + (int64)rows);
    count_as_returned(state, rows);
    for_each_from(between, scan->counted_by, 1) count_as_returned(lfirst(between), rows);
    counters.counted_rows += rows;
    return NULL;
}

void seq_scan_take_over(SeqScanState *node, struct judge *judge, List *counted_by)
{
    struct seq_scan *scan = palloc(sizeof *scan);

    *scan = (struct seq_scan){.server_function = node->ss.ps.ExecProcNodeReal,
                              .counted_by = counted_by,
                              .judged = {.judge = judge}};
    SCAN_FIELD(node) = (Datum *)scan;
    ExecSetExecProcNode(&node->ss.ps, counted_by != NIL ? count_rows : return_row);
}
