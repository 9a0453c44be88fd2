#include "workloads/simulator/maintenance.h"

#include "mvcc/vacuum_rule.h"
#include "mvcc/visibility_rule.h"
#include "workloads/page_builder.h"

/* Nothing crashes in a simulation, so an XID without a status is still running. */
bool maintenance_sees_running(const struct maintenance *maintenance, uint32_t xid)
{
    return xid_at_or_after(xid, maintenance->first_open) ||
           clog_status(&maintenance->reader.logs->clog, xid) == XACT_UNRECORDED;
}

static bool still_running(const void *maintenance, uint32_t xid, struct fault *fault)
{
    (void)fault;
    return maintenance_sees_running(maintenance, xid);
}

#define ORACLE ((struct xact_oracle){still_running, reader_sees_committed, reader_finds_updater})

static inline void set_hints(const struct maintenance *maintenance, uint8_t *tuple)
{
    tuple_add_hints(tuple, judge_with(ORACLE, &maintenance->reader, tuple, &(struct fault){0}).new_hints);
}

static bool lock_has_ended(const struct maintenance *maintenance, const uint8_t *tuple)
{
    struct fault fault = {0};
    struct multi_member member;

    if (!(tuple_infomask(tuple) & HEAP_XMAX_IS_MULTI))
        return !maintenance_sees_running(maintenance, tuple_xmax(tuple));
    struct member_cursor members =
        multi_members(&maintenance->reader.logs->multis, tuple_xmax(tuple), &fault);

    while (multi_next_member(&members, &member, &fault))
        if (maintenance_sees_running(maintenance, member.xid))
            return false;
    return true;
}

static void freeze(uint8_t *tuple, uint32_t horizon)
{
    bits_set(tuple + TUPLE_INFOMASK_AT, HEAP_XMIN_FROZEN);
    /* The tuple has survived pruning, so an xmax this old only locked it, or rolled back. */
    if (!(tuple_infomask(tuple) & HEAP_XMAX_IS_MULTI) && xid_precedes(tuple_xmax(tuple), horizon)) {
        tuple_set_xmax(tuple, XID_INVALID, HEAP_XMAX_INVALID);
        bits_clear(tuple + TUPLE_INFOMASK2_AT, HEAP_HOT_UPDATED);
    }
}

void page_note_deleter(uint8_t *page, uint32_t xid)
{
    const uint32_t oldest = load_u32(page + PAGE_PRUNE_XID_AT);

    if (oldest == XID_INVALID || xid_precedes(xid, oldest))
        store_u32(page + PAGE_PRUNE_XID_AT, xid);
}

/* The server's pruning also marks a lock that has ended, which a scan never does, and notes when to return.
 */
static void tidy_xmax(const struct maintenance *maintenance, uint8_t *page, uint8_t *tuple, unsigned class)
{
    if (class == VACUUM_RECENTLY_DEAD || class == VACUUM_DELETE_IN_PROGRESS)
        page_note_deleter(page, deleter_xid(ORACLE, &maintenance->reader, tuple, &(struct fault){0}));
    else if (class == VACUUM_LIVE && !(tuple_infomask(tuple) & HEAP_XMAX_INVALID) &&
             lock_has_ended(maintenance, tuple))
        bits_set(tuple + TUPLE_INFOMASK_AT, HEAP_XMAX_INVALID);
}

enum pruner {
    BY_READER,
    BY_VACUUM,
    BY_VACUUM_FREEZE
};

static void prune(const struct maintenance *maintenance, uint8_t *page, enum pruner pruner)
{
    const struct vacuum_cutoffs cutoffs = {maintenance->horizon, maintenance->horizon};
    /* A fixed table keeps its locks and all its lines, so that its shares stay exact. */
    const bool has_traffic = workload_has_traffic(maintenance->workload);
    const unsigned count = page_line_count(page);
    bool dead[PAGE_LINES_MAX] = {false};
    bool all_visible = true;

    store_u32(page + PAGE_PRUNE_XID_AT, XID_INVALID);
    for (unsigned line = 1; line <= count; line++) {
        if (page_tuple(page, line) == NULL)
            continue;
        uint8_t *tuple = page_edit_tuple(page, line);

        set_hints(maintenance, tuple);

        const uint8_t answer =
            classify_with(ORACLE, &maintenance->reader, cutoffs, tuple, &(struct fault){0});

        dead[line - 1] = answer == VACUUM_DEAD;
        all_visible &= answer == VACUUM_DEAD || answer == (VACUUM_LIVE | VACUUM_FREEZABLE) ||
                       (answer == VACUUM_LIVE && infomask_is_frozen(tuple_infomask(tuple)));
        if (has_traffic)
            tidy_xmax(maintenance, page, tuple, answer & VACUUM_CLASS_MASK);
        if (pruner == BY_VACUUM_FREEZE && (answer & VACUUM_FREEZABLE))
            freeze(tuple, maintenance->horizon);
    }
    page_prune(page, dead, pruner != BY_READER);
    if (has_traffic)
        page_trim_lines(page);
    bits_clear(page + PAGE_FLAGS_AT, PD_PAGE_FULL);
    if (pruner != BY_READER && all_visible)
        bits_set(page + PAGE_FLAGS_AT, PD_ALL_VISIBLE);
}

static bool reader_would_prune(const struct maintenance *maintenance, const uint8_t *page)
{
    const uint32_t oldest_deleter = load_u32(page + PAGE_PRUNE_XID_AT);

    return oldest_deleter != XID_INVALID && xid_precedes(oldest_deleter, maintenance->horizon) &&
           ((load_u16(page + PAGE_FLAGS_AT) & PD_PAGE_FULL) ||
            page_free_bytes(page) < max_u64(fillfactor_reserve(maintenance->workload), PAGE_BYTES / 10));
}

void maintenance_read_page(const struct maintenance *maintenance, uint8_t *page)
{
    if (reader_would_prune(maintenance, page))
        prune(maintenance, page, BY_READER);
}

void maintenance_vacuum_page(const struct maintenance *maintenance, uint8_t *page, bool freezes)
{
    prune(maintenance, page, freezes ? BY_VACUUM_FREEZE : BY_VACUUM);
}

static void read_rows(const struct maintenance *maintenance, uint8_t *page, struct rng *rng)
{
    const uint32_t share = maintenance->workload->hinted;

    if (!maintenance->workload->standby && reader_would_prune(maintenance, page) && rng_chance(rng, share))
        prune(maintenance, page, BY_READER);
    for (unsigned line = 1, count = share == 0 ? 0 : page_line_count(page); line <= count; line++)
        if (page_tuple(page, line) != NULL && (share == SHARE_ALL || rng_chance(rng, share)))
            set_hints(maintenance, page_edit_tuple(page, line));
}

void maintenance_after_snapshot(struct dataset *dataset, const struct workload *workload, struct rng *rng)
{
    const struct maintenance maintenance = {dataset_reader(dataset), workload, dataset->next_xid,
                                            dataset->horizon};
    const uint32_t pages = (uint32_t)dataset->page_count;
    struct quota vacuumed = {(uint32_t)share_of(pages, workload->all_visible), pages};
    struct quota frozen = {(uint32_t)share_of(vacuumed.wanted, workload->frozen), vacuumed.wanted};

    for (size_t block = 0; block < pages; block++) {
        uint8_t *page = dataset->pages + block * PAGE_BYTES;

        if (quota_picks(&vacuumed, rng))
            maintenance_vacuum_page(&maintenance, page, quota_picks(&frozen, rng));
        else
            read_rows(&maintenance, page, rng);
    }
}
