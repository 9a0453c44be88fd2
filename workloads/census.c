#include "workloads/census.h"

#include <stdlib.h>

#include "mvcc/vacuum_rule.h"
#include "mvcc/visibility_rule.h"
#include "page/deleter_prefetch.h"
#include "snapshot/kernel.h"
#include "workloads/capture/verify.h"

#define CLIMBED_SLOTS 4096u
#define TRAIT(trait) (1u << (trait))

struct taker {
    const struct capture *capture;
    struct census *census;
    struct prepared_snapshot running;
    unsigned needs; /* the traits that the rule's questions have shown for this tuple */
    int32_t oldest_age;

    /* A tuple's traits are a set of bits, so it takes one addition here to count them all. */
    uint64_t tuples_by_traits[TRAIT(TRAIT_COUNT)];
    uint32_t climbed[CLIMBED_SLOTS];
    /* For each page, the number of the read that last brought it in. */
    uint64_t clog_reads[CLOG_RING_PAGES];
    uint64_t subtrans_reads[SUBTRANS_RING_PAGES];
};

/* The oracles' context. */
struct asker {
    struct reader reader;
    struct taker *taker;
};

static inline void touch(struct log_use *use, uint64_t *last_read)
{
    if (*last_read == 0 || use->reads - *last_read >= SLRU_DEFAULT_BUFFERS) {
        use->pages += *last_read == 0;
        *last_read = ++use->reads;
    }
}

/* Follows the server's climb, up to an ancestor that an earlier climb has been through. */
static void touch_ancestors(const struct asker *asker, uint32_t xid, struct fault *fault)
{
    struct taker *taker = asker->taker;

    while (xid_at_or_after(xid, asker->reader.snapshot->xmin)) {
        touch(&taker->census->subtrans, &taker->subtrans_reads[xid / SUBTRANS_XIDS_PER_PAGE]);
        if (taker->climbed[xid % CLIMBED_SLOTS] == xid)
            return;
        taker->climbed[xid % CLIMBED_SLOTS] = xid;
        xid = subtrans_parent(&asker->reader.logs->subtrans, xid, fault);
    }
}

static inline bool in_window(const struct snapshot *snapshot, uint32_t xid)
{
    return xid - snapshot->xmin < snapshot_window(snapshot) && xid_is_normal(xid);
}

static inline bool ask_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct asker *asker = context;
    const struct snapshot *snapshot = asker->reader.snapshot;
    const struct prepared_snapshot *running = &asker->taker->running;

    if (xid_precedes(xid, snapshot->xmin))
        return false;
    const uint8_t answer = running->lookup_one(running, xid);

    return answer == ANSWER_FAULT ? reader_sees_running(context, xid, fault) : answer == ANSWER_YES;
}

static inline bool note_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct asker *asker = context;

    if (in_window(asker->reader.snapshot, xid)) {
        asker->taker->needs |= TRAIT(TRAIT_NEEDS_SEARCH);
        if (asker->reader.snapshot->overflowed)
            touch_ancestors(asker, xid, fault);
    }
    return ask_running(context, xid, fault);
}

static inline bool note_committed(const void *context, uint32_t xid, struct fault *fault)
{
    struct taker *taker = ((const struct asker *)context)->taker;

    if (xid_is_normal(xid)) {
        taker->needs |= TRAIT(TRAIT_NEEDS_CLOG);
        touch(&taker->census->clog, &taker->clog_reads[xid / CLOG_XIDS_PER_PAGE]);
    }
    return reader_sees_committed(context, xid, fault);
}

static inline uint32_t note_updater(const void *context, uint32_t multi, struct fault *fault)
{
    ((const struct asker *)context)->taker->needs |= TRAIT(TRAIT_NEEDS_MEMBERS);
    return reader_finds_updater(context, multi, fault);
}

#define SCAN_ORACLE ((struct xact_oracle){note_running, note_committed, note_updater})
#define VACUUM_ORACLE ((struct xact_oracle){ask_running, reader_sees_committed, reader_finds_updater})

static inline unsigned header_traits(unsigned infomask)
{
    const bool has_xmax = !(infomask & HEAP_XMAX_INVALID);
    const bool frozen = infomask_is_frozen(infomask);

    return TRAIT(TRAIT_ANY) | frozen << TRAIT_FROZEN |
           (!frozen && (infomask & HEAP_XMIN_FROZEN)) << TRAIT_HINTED |
           (has_xmax && infomask_is_lock_only(infomask)) << TRAIT_LOCKED |
           (has_xmax && (infomask & HEAP_XMAX_IS_MULTI)) << TRAIT_MULTIXACT;
}

static inline unsigned judged_traits(const struct asker *asker, const uint8_t *tuple, struct fault *fault)
{
    const uint32_t horizon = asker->taker->capture->dataset.horizon;

    asker->taker->needs = 0;
    const struct verdict verdict = judge_with(SCAN_ORACLE, &asker->reader, tuple, fault);
    const unsigned traits = asker->taker->needs | verdict.visible << TRAIT_VISIBLE |
                            (verdict.new_hints != 0) << TRAIT_NEEDS_HINT |
                            (verdict.inserter == OUTCOME_RUNNING || verdict.deleter == OUTCOME_RUNNING)
                                << TRAIT_RUNNING |
                            (verdict.inserter == OUTCOME_ABORTED) << TRAIT_ABORTED |
                            (verdict.deleter == OUTCOME_COMMITTED) << TRAIT_DELETED;

    /* Vacuum keeps, without comment, whatever a snapshot sees and nobody is deleting. */
    if (!xid_is_normal(horizon) || (verdict.visible && verdict.deleter != OUTCOME_RUNNING))
        return traits;
    const unsigned class = classify_with(VACUUM_ORACLE, &asker->reader,
                                         (struct vacuum_cutoffs){horizon, horizon}, tuple, fault) &
                           VACUUM_CLASS_MASK;

    return traits | (class == VACUUM_DEAD) << TRAIT_DEAD | (class == VACUUM_RECENTLY_DEAD) << TRAIT_HELD_BACK;
}

static inline void note_age(struct taker *taker, uint32_t xid)
{
    const int32_t age = (int32_t)(taker->capture->dataset.snapshot.xmax - xid);

    if (UNLIKELY(age > taker->oldest_age) && xid_is_normal(xid)) {
        taker->oldest_age = age;
        taker->census->oldest_unfrozen = xid;
    }
}

static void prefetch_parents(const struct xact_logs *logs, const uint8_t *page)
{
    uint32_t xids[PAGE_LINES_MAX];

    for (size_t i = prefetch_deleters(logs, page, xids); i-- > 0;) {
        const uint8_t *parents = slru_page(&logs->subtrans, xids[i] / SUBTRANS_XIDS_PER_PAGE);

        if (parents != NULL)
            __builtin_prefetch(parents + xids[i] % SUBTRANS_XIDS_PER_PAGE * 4);
    }
}

static int count_page(void *context, uint8_t *page, uint16_t *lines, struct fault *fault)
{
    const struct asker *asker = context;
    struct taker *taker = asker->taker;
    const bool untested = page_skips_tests(page, asker->reader.snapshot);
    const unsigned count = page_line_count(page);
    int visible = 0;
    bool empty = true;

    if (!untested && deleters_are_far(asker->reader.snapshot))
        prefetch_parents(asker->reader.logs, page);
    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);

        taker->census->lines[line_state(pointer)]++;
        if (line_state(pointer) != LP_NORMAL)
            continue;
        const uint8_t *tuple = page + line_offset(pointer);
        const unsigned infomask = tuple_infomask(tuple);
        const unsigned traits = untested ? TRAIT(TRAIT_VISIBLE) : judged_traits(asker, tuple, fault);

        if (UNLIKELY(fault->kind != FAULT_NONE)) {
            fault->line = (uint16_t)line;
            return -1;
        }
        if (traits & TRAIT(TRAIT_VISIBLE))
            lines[visible++] = (uint16_t)line;
        taker->tuples_by_traits[traits | header_traits(infomask)]++;
        note_age(taker, infomask_is_frozen(infomask) ? XID_INVALID : tuple_xmin(tuple));
        note_age(taker, infomask & HEAP_XMAX_IS_MULTI ? XID_INVALID : tuple_xmax(tuple));
        empty = false;
    }
    taker->census->all_visible_pages += page_is_all_visible(page);
    taker->census->empty_pages += empty;
    return visible;
}

static bool count_pages(struct taker *taker, struct error *err)
{
    struct asker asker = {dataset_reader(&taker->capture->dataset), taker};

    if (!capture_verify_with(taker->capture, count_page, &asker, err))
        return false;
    for (unsigned traits = 0; traits < COUNT_OF(taker->tuples_by_traits); traits++)
        for (unsigned trait = 0; taker->tuples_by_traits[traits] > 0 && trait < TRAIT_COUNT; trait++)
            if (traits & TRAIT(trait))
                taker->census->tuples[trait] += taker->tuples_by_traits[traits];
    return true;
}

bool census_take(struct census *census, const struct capture *capture, struct error *err)
{
    const struct snapshot_request request = {.snapshot = &capture->dataset.snapshot,
                                             .subtrans = &capture->dataset.logs.subtrans,
                                             .expected_lookups = capture->dataset.page_count * PAGE_LINES_MAX,
                                             .one_at_a_time = true};
    void *memory = aligned_alloc(CACHE_ALIGN, round_up(snapshot_auto.bytes(&request) + 1, CACHE_ALIGN));
    struct taker *taker = calloc(1, sizeof *taker);
    bool done = (memory != NULL && taker != NULL) || error_out_of_memory(err);

    *census = (struct census){0};
    if (done) {
        taker->capture = capture;
        taker->census = census;
        taker->oldest_age = INT32_MIN;
        snapshot_auto.prepare(&taker->running, &request, memory);
        done = count_pages(taker, err);
    }
    free(taker);
    free(memory);
    return done;
}
