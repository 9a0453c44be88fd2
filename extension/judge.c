#include "judge.h"

#include <access/xact.h>
#include <portability/instr_time.h>
#include <utils/memutils.h>

#include "hints.h"
#include "next_page.h"
#include "page/kernel.h"
#include "settings.h"
#include "snapshot/parts.h"
#include "statuses.h"
#include "verify.h"

/* The tables wait for so many lines, and for one more with each few bytes that they take. */
#define LINES_BEFORE_TABLES 768u
#define TABLE_BYTES_PER_LINE 32u
/* A lookup in pg_subtrans counts as so many lines. A page's first lines show how many it needs. */
#define LOOKUP_LINES 64u
#define SAMPLED_LINES 32u
/* On a page with few lines the kernel gains only by prefetching, which a table in the CPU's caches does not
 * need. */
#define FEW_LINES 16u
#define CACHED_PAGES 8192u
/* On pages with fewer still, even calling the server from a library costs more than visscan saves. */
#define SPARSE_LINES 2u
#define SPARSE_PAGES_MAX 16u

StaticAssertDecl(MaxHeapTuplesPerPage >= PAGE_LINES_MAX || BLCKSZ != PAGE_BYTES, "rs_vistuples is too short");

struct judge {
    struct snapshot snapshot;
    uint64 lines_seen;
    struct statuses *statuses; /* NULL until the tables are made */
    struct scan scan;
};

struct counters counters;

/* The kernel gets no log of its own, so it asks for each status and leaves multixacts undecided. */
static const struct xact_logs no_logs = {.complete = false, .current = true};

static struct snapshot snapshot_of(const SnapshotData *snapshot)
{
    return (struct snapshot){.xmin = snapshot->xmin,
                             .xmax = snapshot->xmax,
                             .xip = snapshot->xip,
                             .xip_count = snapshot->xcnt,
                             .subxip = snapshot->subxip,
                             .subxip_count = (size_t)snapshot->subxcnt,
                             .overflowed = snapshot->suboverflowed,
                             .in_recovery = snapshot->takenDuringRecovery};
}

struct judge *judge_create(Snapshot snapshot)
{
    struct judge *judge = palloc(sizeof *judge);

    *judge = (struct judge){.snapshot = snapshot_of(snapshot)};
    return judge;
}

static bool same_xids(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count)
{
    return a_count == b_count && (a == b || a_count == 0 || memcmp(a, b, a_count * sizeof *a) == 0);
}

/* A parallel scan has a copy of the query's snapshot. */
static bool kernel_can_use(const struct snapshot *ours, const SnapshotData *of_scan)
{
    const struct snapshot other = snapshot_of(of_scan);

    return of_scan->snapshot_type == SNAPSHOT_MVCC && snapshot_is_well_formed(ours) &&
           ours->xmin == other.xmin && ours->xmax == other.xmax && ours->overflowed == other.overflowed &&
           ours->in_recovery == other.in_recovery &&
           same_xids(ours->xip, ours->xip_count, other.xip, other.xip_count) &&
           same_xids(ours->subxip, snapshot_searched_subxip(ours), other.subxip,
                     snapshot_searched_subxip(&other));
}

/* Roughly how many of the sampled tuples the server would look up in pg_subtrans. */
static unsigned subtrans_lookups(const struct snapshot *snapshot, const HeapScanDescData *heap,
                                 unsigned lines)
{
    const uint8_t *page = (const uint8_t *)pinned_page(heap);
    const uint32_t window = snapshot_window(snapshot);
    unsigned count = 0;

    if (!snapshot->overflowed || page_skips_tests(page, snapshot))
        return 0;
    for (unsigned line = 1; line <= Min(lines, SAMPLED_LINES); line++) {
        const uint32_t pointer = page_line(page, line);
        const uint8_t *tuple = page + line_offset(pointer);

        count += line_state(pointer) == LP_NORMAL && offset_is_in_page(line_offset(pointer)) &&
                 (tuple_xmin(tuple) - snapshot->xmin < window ||
                  (tuple_xmax(tuple) != XID_INVALID && tuple_xmax(tuple) - snapshot->xmin < window));
    }
    return count;
}

/* A query may stop at any row, so the tables are made only once they cost little beside the work done. */
static NEVER_INLINE bool make_tables(struct judged_scan *scan, const HeapScanDescData *heap, unsigned lines)
{
    struct judge *judge = scan->judge;
    const struct snapshot *snapshot = &judge->snapshot;
    struct scan_request request = {.reader = {.snapshot = snapshot, .logs = &no_logs},
                                   .expected_tuples = (uint64)heap->rs_nblocks * lines,
                                   .read_status = statuses_read};
    const size_t bytes = scan_by_clog.bytes(&request);

    if (!settings.verify) {
        judge->lines_seen += subtrans_lookups(snapshot, heap, lines) * LOOKUP_LINES;
        if (judge->lines_seen < LINES_BEFORE_TABLES + bytes / TABLE_BYTES_PER_LINE) {
            judge->lines_seen += lines;
            return false;
        }
        /* Making them asks after every listed transaction. */
        if (snapshot->overflowed && scan->back_off.run_pages == 0 &&
            back_off_from_reads(&scan->back_off, lines, listed_count(snapshot)))
            return false;
    }
    MemoryContext context = GetMemoryChunkContext(judge);
    char *memory = MemoryContextAllocHuge(context, bytes + 64);

    request.thread_state = statuses_create(context, snapshot);
    scan_by_clog.prepare(&judge->scan, &request, memory + -(uintptr_t)memory % 64);
    judge->statuses = request.thread_state;
    return true;
}

/* With visscan.verify the kernel takes every page that it can, so that it is checked on small tables too. */
static bool kernel_takes(struct judged_scan *scan, const HeapScanDescData *heap, unsigned lines)
{
    struct judge *judge = scan->judge;

    if (settings.mode != MODE_AUTO || lines > PAGE_LINES_MAX)
        return false;
    if (scan->back_off.pages_left > 0 && !settings.verify) {
        scan->back_off.pages_left--;
        return false;
    }
    if (lines <= (heap->rs_nblocks <= CACHED_PAGES ? FEW_LINES : SPARSE_LINES) && !settings.verify &&
        subtrans_lookups(&judge->snapshot, heap, lines) <= SPARSE_LINES) {
        scan->sparse_pages = lines > 0 && lines <= SPARSE_LINES ? scan->sparse_pages + 1 : 0;
        return false;
    }
    scan->sparse_pages = 0;
    if (scan->snapshot != heap->rs_base.rs_snapshot) {
        if (!kernel_can_use(&judge->snapshot, heap->rs_base.rs_snapshot))
            return false;
        scan->snapshot = heap->rs_base.rs_snapshot;
    }
    return judge->statuses != NULL || make_tables(scan, heap, lines);
}

ALWAYS_INLINE bool server_sees(HeapScanDesc heap, OffsetNumber line)
{
    point_at_tuple(&heap->rs_ctup, heap, line);
    return HeapTupleSatisfiesVisibility(&heap->rs_ctup, heap->rs_base.rs_snapshot, heap->rs_cbuf);
}

ALWAYS_INLINE unsigned judge_by_server(HeapScanDesc heap, unsigned lines)
{
    Page page = pinned_page(heap);
    const bool all_visible = PageIsAllVisible(page) && !heap->rs_base.rs_snapshot->takenDuringRecovery;
    unsigned count = 0, tuples = 0;

    for (unsigned line = 1; line <= lines; line++) {
        if (!ItemIdIsNormal(PageGetItemId(page, line)))
            continue;
        tuples++;
        if (!all_visible && !server_sees(heap, line))
            continue;
        if (UNLIKELY(count == MaxHeapTuplesPerPage))
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                    errmsg("block %u of relation \"%s\" has more tuples than fit in a page", heap->rs_cblock,
                           RelationGetRelationName(heap->rs_base.rs_rd)));
        heap->rs_vistuples[count++] = line;
    }
    counters.server_tuples += all_visible ? 0 : tuples;
    return count;
}

static NEVER_INLINE unsigned time_server(struct judged_scan *scan, HeapScanDesc heap, unsigned lines)
{
    instr_time start, elapsed;

    INSTR_TIME_SET_CURRENT(start);
    const unsigned count = judge_by_server(heap, lines);

    INSTR_TIME_SET_CURRENT(elapsed);
    INSTR_TIME_SUBTRACT(elapsed, start);
    back_off_add_time(&scan->back_off, INSTR_TIME_GET_DOUBLE(elapsed) * 1e9);
    return count;
}

/* Merges the kernel's visible lines with those of its undecided ones that the server sees. */
static unsigned settle(HeapScanDesc heap, const struct page_answer *answer)
{
    size_t count = 0, taken = 0;

    for (size_t i = 0; i < answer->undecided_count; i++) {
        const OffsetNumber line = answer->undecided[i];

        while (taken < answer->visible_count && answer->visible[taken] < line)
            heap->rs_vistuples[count++] = answer->visible[taken++];
        if (server_sees(heap, line))
            heap->rs_vistuples[count++] = line;
    }
    memcpy(heap->rs_vistuples + count, answer->visible + taken,
           (answer->visible_count - taken) * sizeof(OffsetNumber));
    counters.server_tuples += answer->undecided_count;
    return count + answer->visible_count - taken;
}

static NEVER_INLINE unsigned judge_by_kernel(struct judged_scan *scan, HeapScanDesc heap, unsigned lines)
{
    struct judge *judge = scan->judge;
    uint16_t visible[PAGE_LINES_ROOM];
    struct page_answer answer;

    /* Any XID from our top-level one on may be ours. A parallel worker is given its leader's. */
    judge->scan.own_first = GetTopTransactionIdIfAny();
    judge->scan.own_span = TransactionIdIsValid(judge->scan.own_first) ? INT32_MAX : 0;
    statuses_begin_page(judge->statuses);
    answer.visible = visible;
    page_widest_vectors()->judge(&judge->scan, (const uint8_t *)pinned_page(heap), guess_next_page(heap),
                                 &answer);
    if (settings.verify)
        verify_answer(heap, &answer);
    if (answer.hint_count > 0)
        hints_store(heap->rs_cbuf, &answer, judge->statuses);
    back_off_consider(&scan->back_off, lines, answer.undecided_count,
                      judge->snapshot.overflowed ? judge->statuses->open_reads : 0);
    counters.kernel_pages++;
    return settle(heap, &answer);
}

unsigned judge_page(struct judged_scan *scan, HeapScanDesc heap)
{
    LockBuffer(heap->rs_cbuf, BUFFER_LOCK_SHARE);
    const unsigned lines = PageGetMaxOffsetNumber(pinned_page(heap));
    const unsigned count = kernel_takes(scan, heap, lines)  ? judge_by_kernel(scan, heap, lines)
                           : scan->back_off.timed_pages > 0 ? time_server(scan, heap, lines)
                                                            : judge_by_server(heap, lines);

    LockBuffer(heap->rs_cbuf, BUFFER_LOCK_UNLOCK);
    counters.pages++;
    return count;
}

bool judge_gives_up(const struct judged_scan *scan)
{
    return settings.mode == MODE_OFF || scan->sparse_pages >= SPARSE_PAGES_MAX;
}
