#include "next_page.h"

#include <storage/buf_internals.h>

const uint8_t *guess_next_page(const HeapScanDescData *heap)
{
    const Buffer buffer = heap->rs_cbuf;

    if (heap->rs_cblock + 1 >= heap->rs_nblocks)
        return NULL;
    /* A table that was read in one go often lies in consecutive buffers. Their descriptors count from 0. */
    if (BufferIsLocal(buffer) ||
        (buffer < NBuffers && GetBufferDescriptor(buffer)->tag.blockNum == heap->rs_cblock + 1))
        return (const uint8_t *)pinned_page(heap) + BLCKSZ;
    BufferTag tag = GetBufferDescriptor(buffer - 1)->tag;

    tag.blockNum++;
    const uint32 hash = BufTableHashCode(&tag);

    /* A prefetch is not worth waiting for, least of all with a page locked. */
    if (!LWLockConditionalAcquire(BufMappingPartitionLock(hash), LW_SHARED))
        return NULL;
    const int index = BufTableLookup(&tag, hash);

    LWLockRelease(BufMappingPartitionLock(hash));
    if (index < 0)
        return NULL;
    __builtin_prefetch(GetBufferDescriptor(index), 1);
    return (const uint8_t *)BufferGetPage(index + 1);
}
