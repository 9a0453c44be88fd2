/* The tuples of the page that a heap scan has pinned. Include this before any of the kernel's headers. */
#pragma once

#include <postgres.h>

#include <access/heapam.h>
#include <storage/bufmgr.h>
#include <utils/rel.h>

static inline Page pinned_page(const HeapScanDescData *heap)
{
    return BufferGetPage(heap->rs_cbuf);
}

/* The line must be normal. *tuple is rs_ctup or a copy of it, so its table and block are set already. */
static inline void point_at_tuple(HeapTuple tuple, const HeapScanDescData *heap, OffsetNumber line)
{
    Page page = pinned_page(heap);
    ItemId pointer = PageGetItemId(page, line);

    tuple->t_data = (HeapTupleHeader)PageGetItem(page, pointer);
    tuple->t_len = ItemIdGetLength(pointer);
    ItemPointerSetOffsetNumber(&tuple->t_self, line);
}
