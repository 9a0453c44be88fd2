#include "postgres/module/backend.h"

#include <access/clog.h>
#include <access/multixact.h>
#include <access/subtrans.h>
#include <access/xlog.h>
#include <access/xlogrecovery.h>
#include <miscadmin.h>

#include "workloads/capture/segments.h"
#include "workloads/page_builder.h"
#include "workloads/storage.h"

void backend_require(bool done, const struct error *err)
{
    if (!done)
        ereport(ERROR, errmsg("%s", err->message));
}

void backend_flush(void)
{
    /* Any new record comes after every commit so far. A standby cannot write one. */
    XLogFlush(RecoveryInProgress() ? GetXLogReplayRecPtr(NULL) : XLogRestorePoint("visbench"));
    CheckPointCLOG();
    CheckPointSUBTRANS();
    CheckPointMultiXact();
}

/* The logs of a data directory are laid out as a capture's are. */
static void map_logs(struct dataset *dataset)
{
    struct capture files = {.directory = DataDir};
    struct error err;

    backend_require(capture_map_logs(&files, &err), &err);
    *dataset = files.dataset;
    dataset->logs.multis.next_id = ReadNextMultiXactId();
}

static void pin_and_copy_pages(struct backend_dataset *input, Oid table)
{
    struct dataset *dataset = &input->dataset;
    struct error err;

    input->relation = table_open(table, AccessShareLock);
    dataset->page_count = RelationGetNumberOfBlocks(input->relation);
    dataset->pages = dataset_allocate(dataset, dataset->page_count * PAGE_BYTES, &err);
    backend_require(dataset->pages != NULL, &err);
    input->buffers = palloc(dataset->page_count * sizeof *input->buffers);
    for (BlockNumber block = 0; block < dataset->page_count; block++) {
        uint8_t *copy = dataset->pages + (size_t)block * PAGE_BYTES;

        input->buffers[block] = ReadBuffer(input->relation, block);
        LockBuffer(input->buffers[block], BUFFER_LOCK_SHARE);
        memcpy(copy, BufferGetPage(input->buffers[block]), PAGE_BYTES);
        LockBuffer(input->buffers[block], BUFFER_LOCK_UNLOCK);
        backend_require(page_check(copy, &err), &err);
    }
}

void backend_dataset_open(struct backend_dataset *input, const struct snapshot *snapshot, Oid table)
{
    const struct snapshot *copy = &input->dataset.snapshot;
    struct error err;

    *input = (struct backend_dataset){0};
    map_logs(&input->dataset);
    backend_require(dataset_copy_snapshot(&input->dataset, snapshot, &err), &err);
    input->dataset.next_xid = copy->xmax;
    input->snapshot = (SnapshotData){
        .snapshot_type = SNAPSHOT_MVCC,
        .xmin = copy->xmin,
        .xmax = copy->xmax,
        .xip = (TransactionId *)copy->xip,
        .xcnt = (uint32)copy->xip_count,
        .subxip = (TransactionId *)copy->subxip,
        .subxcnt = (int32)copy->subxip_count,
        .suboverflowed = copy->overflowed,
        .takenDuringRecovery = copy->in_recovery,
        .regd_count = 1, /* builds with assertions want it registered */
    };
    if (OidIsValid(table))
        pin_and_copy_pages(input, table);
}

void backend_dataset_close(struct backend_dataset *input)
{
    for (size_t i = 0; i < input->dataset.page_count; i++)
        ReleaseBuffer(input->buffers[i]);
    if (input->relation != NULL)
        table_close(input->relation, AccessShareLock);
    dataset_free(&input->dataset);
}

void backend_dataset_forget_hints(struct backend_dataset *input)
{
    for (size_t i = 0; i < input->dataset.page_count; i++) {
        uint8_t *page = input->dataset.pages + i * PAGE_BYTES;

        for (unsigned line = 1; line <= page_line_count(page); line++)
            if (line_state(page_line(page, line)) == LP_NORMAL)
                tuple_forget_hints(page + line_offset(page_line(page, line)));
    }
}

/* Fills in the handle that the server's rules take. False for a line without a tuple. */
ALWAYS_INLINE bool point_at(HeapTupleData *tuple, Page page, BlockNumber block, OffsetNumber line)
{
    const ItemIdData *pointer = PageGetItemId(page, line);

    if (!ItemIdIsNormal(pointer))
        return false;
    tuple->t_data = (HeapTupleHeader)(page + ItemIdGetOffset(pointer));
    tuple->t_len = ItemIdGetLength(pointer);
    ItemPointerSet(&tuple->t_self, block, line);
    return true;
}

ALWAYS_INLINE int collect_lines(struct backend_dataset *input, size_t index, bool untested, uint16_t *lines)
{
    const Buffer buffer = input->buffers[index];
    Page page = BufferGetPage(buffer);
    const OffsetNumber last = PageGetMaxOffsetNumber(page);
    HeapTupleData tuple = {.t_tableOid = RelationGetRelid(input->relation)};
    int found = 0;

    for (OffsetNumber line = FirstOffsetNumber; line <= last; line++)
        if (point_at(&tuple, page, (BlockNumber)index, line) &&
            (untested || HeapTupleSatisfiesVisibility(&tuple, &input->snapshot, buffer)))
            lines[found++] = line;
    return found;
}

/* As in the server, each kind of page has its own copy of the loop, with no test of the flag inside. */
int backend_visible_lines(struct backend_dataset *input, size_t index, uint16_t *lines)
{
    if (PageIsAllVisible(BufferGetPage(input->buffers[index])) && !input->snapshot.takenDuringRecovery)
        return collect_lines(input, index, true, lines);
    return collect_lines(input, index, false, lines);
}

int backend_vacuum_classes(const struct backend_dataset *input, size_t index, uint8_t *classes)
{
    const Buffer buffer = input->buffers[index];
    Page page = BufferGetPage(buffer);
    const OffsetNumber last = PageGetMaxOffsetNumber(page);
    const TransactionId horizon = dataset_vacuum_cutoffs(&input->dataset).horizon;
    HeapTupleData tuple = {.t_tableOid = RelationGetRelid(input->relation)};

    for (OffsetNumber line = FirstOffsetNumber; line <= last; line++)
        classes[line - 1] = point_at(&tuple, page, (BlockNumber)index, line)
                                ? (uint8_t)HeapTupleSatisfiesVacuum(&tuple, horizon, buffer)
                                : VACUUM_NO_TUPLE;
    return last;
}
