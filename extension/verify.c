#include "verify.h"

#include <utils/snapmgr.h>

static bool has_committed(TransactionId xid, Snapshot snapshot)
{
    return !XidInMVCCSnapshot(xid, snapshot) && TransactionIdDidCommit(xid);
}

/* The server judges a copy of the header, so that the hints on the page stay those that visscan stores. */
static void verify_tuple(const HeapScanDescData *heap, OffsetNumber line, bool visible, unsigned hints)
{
    Snapshot snapshot = heap->rs_base.rs_snapshot;
    HeapTupleData tuple = heap->rs_ctup;
    HeapTupleHeaderData header;

    point_at_tuple(&tuple, heap, line);
    tuple.t_data = memcpy(&header, tuple.t_data, SizeofHeapTupleHeader);
    const unsigned infomask = header.t_infomask;
    const TransactionId xmin = HeapTupleHeaderGetRawXmin(&header), xmax = HeapTupleHeaderGetRawXmax(&header);
    const bool server_sees = (PageIsAllVisible(pinned_page(heap)) && !snapshot->takenDuringRecovery) ||
                             HeapTupleSatisfiesVisibility(&tuple, snapshot, heap->rs_cbuf);
    unsigned wrong_hints = hints & ~header.t_infomask;

    /* The server withholds a true commit hint until its WAL is flushed, as hints_store() will. */
    if ((wrong_hints & HEAP_XMIN_COMMITTED) && has_committed(xmin, snapshot))
        wrong_hints &= ~HEAP_XMIN_COMMITTED;
    if ((wrong_hints & HEAP_XMAX_COMMITTED) && !(infomask & HEAP_XMAX_IS_MULTI) &&
        has_committed(xmax, snapshot))
        wrong_hints &= ~HEAP_XMAX_COMMITTED;
    if (visible != server_sees || wrong_hints != 0)
        ereport(
            ERROR, errcode(ERRCODE_INTERNAL_ERROR),
            errmsg("visscan disagrees with the server about tuple (%u,%u) of relation \"%s\"",
                   heap->rs_cblock, line, RelationGetRelationName(heap->rs_base.rs_rd)),
            errdetail("It has xmin %u, xmax %u and infomask 0x%04X, and the snapshot is %u:%u%s. The kernel "
                      "finds it %s, with hints 0x%04X. The server finds it %s, and leaves infomask 0x%04X.",
                      xmin, xmax, infomask, snapshot->xmin, snapshot->xmax,
                      snapshot->suboverflowed ? ", overflowed" : "", visible ? "visible" : "invisible", hints,
                      server_sees ? "visible" : "invisible", header.t_infomask),
            errhint("Set visscan.mode to off, and report this."));
}

void verify_answer(const HeapScanDescData *heap, const struct page_answer *answer)
{
    const uint8_t *page = (const uint8_t *)pinned_page(heap);
    size_t visible = 0, undecided = 0, hinted = 0;

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        const uint8_t *tuple = page_tuple(page, line);

        if (tuple == NULL)
            continue;
        if (undecided < answer->undecided_count && answer->undecided[undecided] == line) {
            undecided++;
            continue;
        }
        const bool is_visible = visible < answer->visible_count && answer->visible[visible] == line;
        const bool has_hint = hinted < answer->hint_count && page + answer->hints[hinted].offset == tuple;

        verify_tuple(heap, line, is_visible, has_hint ? answer->hints[hinted].bits : 0);
        visible += is_visible;
        hinted += has_hint;
    }
    if (visible != answer->visible_count || undecided != answer->undecided_count ||
        hinted != answer->hint_count)
        elog(ERROR,
             "visscan's kernel named a tuple that is not in block %u of relation \"%s\", or is out of order",
             heap->rs_cblock, RelationGetRelationName(heap->rs_base.rs_rd));
}
