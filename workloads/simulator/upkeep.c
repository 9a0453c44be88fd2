#include "workloads/simulator/upkeep.h"

#include "mvcc/vacuum_rule.h"
#include "mvcc/visibility_rule.h"

#define PAGE_FLAG_HAS_FREE_LINES 1u

/* Nothing crashes in a simulation, so what has no status by now is what still runs. */
static bool still_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct reader *reader = context;

    (void)fault;
    return clog_status(&reader->logs->clog, xid) == XACT_UNRECORDED;
}

#define LATER_ORACLE ((struct xact_oracle){still_running, reader_sees_committed, reader_finds_updater})

static void set_hints(const struct reader *reader, uint8_t *page, uint32_t share, struct rng *rng)
{
    const unsigned count = share == 0 ? 0 : page_line_count(page);
    struct fault fault = {0};

    for (unsigned line = 1; line <= count; line++) {
        uint8_t *tuple = page + line_offset(page_line(page, line));

        if (share == SHARE_ALL || rng_chance(rng, share))
            tuple_add_hints(tuple, judge_with(LATER_ORACLE, reader, tuple, &fault).new_hints);
    }
}

static void freeze(uint8_t *tuple, uint32_t horizon)
{
    const unsigned lock_bits = HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_KEYSHR_LOCK;
    unsigned infomask = tuple_infomask(tuple) | HEAP_XMIN_FROZEN;

    /* The tuple has survived pruning, so an xmax this old only locked it, or rolled back. */
    if (!(infomask & HEAP_XMAX_IS_MULTI) && xid_precedes(tuple_xmax(tuple), horizon)) {
        store_u32(tuple + TUPLE_XMAX_AT, XID_INVALID);
        store_u16(tuple + TUPLE_INFOMASK2_AT,
                  load_u16(tuple + TUPLE_INFOMASK2_AT) & (uint16_t)~HEAP_HOT_UPDATED);
        infomask = (infomask & ~lock_bits) | HEAP_XMAX_INVALID;
    }
    tuple_set_infomask(tuple, infomask);
}

static void set_line(uint8_t *page, unsigned line, uint32_t pointer)
{
    store_u32(page + PAGE_HEADER_BYTES + (size_t)(line - 1) * 4, pointer);
}

/* Frees dead tuples' lines and packs the rest. A HOT chain is a run of lines, and keeps its root. */
static void prune(uint8_t *page, const uint8_t *answers)
{
    const unsigned lower = load_u16(page + PAGE_LOWER_AT);
    unsigned upper = PAGE_BYTES;
    unsigned dead_root = 0;

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        const unsigned length = line_length(page_line(page, line));
        const uint8_t *tuple = page + line_offset(page_line(page, line));
        const bool heap_only = load_u16(tuple + TUPLE_INFOMASK2_AT) & HEAP_ONLY_TUPLE;

        if (answers[line - 1] == VACUUM_DEAD) {
            dead_root = heap_only ? dead_root : line;
            set_line(page, line, line_pointer(0, LP_UNUSED, 0));
            store_u16(page + PAGE_FLAGS_AT, PAGE_FLAG_HAS_FREE_LINES);
            continue;
        }
        if (heap_only && dead_root != 0)
            set_line(page, dead_root, line_pointer(line, LP_REDIRECT, 0));
        dead_root = 0;
        upper -= (unsigned)round_up(length, 8);
        memmove(page + upper, tuple, length);
        set_line(page, line, line_pointer(upper, LP_NORMAL, length));
    }
    memset(page + lower, 0, upper - lower);
    store_u16(page + PAGE_UPPER_AT, (uint16_t)upper);
}

static void vacuum(const struct reader *reader, uint8_t *page, uint32_t horizon, bool freezes)
{
    uint8_t answers[PAGE_LINES_MAX] = {0};
    struct fault fault = {0};
    bool all_visible = true;

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        uint8_t *tuple = page + line_offset(page_line(page, line));
        const uint8_t answer =
            classify_with(LATER_ORACLE, reader, (struct vacuum_cutoffs){horizon, horizon}, tuple, &fault);

        answers[line - 1] = answer;
        all_visible &= answer == VACUUM_DEAD || answer == (VACUUM_LIVE | VACUUM_FREEZABLE);
        if (freezes && (answer & VACUUM_FREEZABLE))
            freeze(tuple, horizon);
    }
    prune(page, answers);
    if (all_visible)
        store_u16(page + PAGE_FLAGS_AT, load_u16(page + PAGE_FLAGS_AT) | PD_ALL_VISIBLE);
}

void upkeep_play(struct dataset *dataset, const struct workload *workload, struct rng *rng)
{
    const struct reader reader = dataset_reader(dataset);
    struct quota vacuumed = {(uint32_t)share_of(workload->pages, workload->all_visible), workload->pages};
    struct quota frozen = {(uint32_t)share_of(vacuumed.wanted, workload->frozen), vacuumed.wanted};

    for (size_t block = 0; block < dataset->page_count; block++) {
        uint8_t *page = dataset->pages + block * PAGE_BYTES;
        const bool is_vacuumed = quota_picks(&vacuumed, rng);

        set_hints(&reader, page, is_vacuumed ? SHARE_ALL : workload->hinted, rng);
        if (is_vacuumed)
            vacuum(&reader, page, dataset->horizon, quota_picks(&frozen, rng));
    }
}
