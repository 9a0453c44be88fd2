#include "workloads/census.h"

#include <stdlib.h>

#include "mvcc/vacuum_rule.h"
#include "mvcc/visibility_rule.h"
#include "snapshot/kernel.h"
#include "workloads/capture/verify.h"
#include "workloads/deleter_prefetch.h"

#define TRAIT(trait) (1u << (trait))
#define TALLY_SLOTS 4096u
#define CACHED_SUBXIDS_MAX 64u /* one more overflows every snapshot */
#define PAGE_FLAG_FULL 0x0002u

/* Finds the most frequent XIDs in constant memory: XIDs that share a slot take away from each other's count.
 */
struct tally {
    struct tally_slot {
        uint32_t xid;
        uint64_t count;
    } slots[TALLY_SLOTS];
};

/* What the rule asked about one tuple: at most one question of each kind for its xmin, and one for its xmax.
 */
struct questions {
    unsigned traits;
    unsigned search_count;
    unsigned clog_count;
    uint32_t searched[2];
    bool found[2];
    uint32_t in_clog[2];
    uint32_t updater;
};

struct counter {
    struct reader reader; /* first, since this is the oracles' context */
    const struct dataset *dataset;
    struct census *census;
    struct prepared_snapshot running;
    struct lookup_counter *lookups;
    struct questions *questions;
    struct vacuum_cutoffs cutoffs;
    int32_t oldest_age;
    double held_back_deleter_sum; /* of their distances from the horizon */
    struct tally inserters;
    struct tally members;
    struct tally parents;

    /* A tuple's traits are a set of bits, so it takes one addition here to count them all. */
    struct {
        uint64_t tuples;
        uint64_t bytes;
    } by_traits[TRAIT(TRAIT_COUNT)];
};

static inline bool is_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct counter *counter = context;

    if (xid_precedes(xid, counter->reader.snapshot->xmin))
        return false;
    const uint8_t answer = counter->running.lookup_one(&counter->running, xid);

    return answer == ANSWER_FAULT ? reader_sees_running(context, xid, fault) : answer == ANSWER_YES;
}

static inline bool note_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct counter *counter = context;
    const struct snapshot *snapshot = counter->reader.snapshot;
    struct questions *questions = counter->questions;
    const bool running = is_running(context, xid, fault);

    if (xid - snapshot->xmin < snapshot_window(snapshot) && xid_is_normal(xid)) {
        questions->traits |= TRAIT(TRAIT_NEEDS_SEARCH);
        questions->found[questions->search_count] = running;
        questions->searched[questions->search_count++] = xid;
    }
    return running;
}

static inline bool note_committed(const void *context, uint32_t xid, struct fault *fault)
{
    struct questions *questions = ((const struct counter *)context)->questions;

    if (xid_is_normal(xid)) {
        questions->traits |= TRAIT(TRAIT_NEEDS_CLOG);
        questions->in_clog[questions->clog_count++] = xid;
    }
    return reader_sees_committed(context, xid, fault);
}

static inline uint32_t note_updater(const void *context, uint32_t multi, struct fault *fault)
{
    struct questions *questions = ((const struct counter *)context)->questions;

    questions->traits |= TRAIT(TRAIT_NEEDS_MEMBERS);
    questions->updater = reader_finds_updater(context, multi, fault);
    return questions->updater;
}

#define SCAN_ORACLE ((struct xact_oracle){note_running, note_committed, note_updater})
#define VACUUM_ORACLE ((struct xact_oracle){is_running, reader_sees_committed, reader_finds_updater})

static void tally_add(struct tally *tally, uint32_t xid)
{
    struct tally_slot *slot = &tally->slots[xid % TALLY_SLOTS];

    if (slot->count == 0)
        slot->xid = xid;
    slot->count += slot->xid == xid ? 1 : -1;
}

/* pg_xact is newer than the snapshot, so it may show that an XID which counts as running has ended. */
static enum xact_status latest_status(const struct counter *counter, uint32_t xid)
{
    const struct clog *clog = &counter->reader.logs->clog;

    return clog_holds(clog, xid) ? clog_status(clog, xid) : XACT_UNRECORDED;
}

static void tally_if_running(struct counter *counter, struct tally *tally, uint32_t xid)
{
    if (is_running(counter, xid, &(struct fault){0}) && latest_status(counter, xid) == XACT_UNRECORDED)
        tally_add(tally, lookup_counter_topmost(counter->lookups, xid));
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct tally_slot *a = left;
    const struct tally_slot *b = right;

    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->xid > b->xid) - (a->xid < b->xid);
}

/* Those that were counted at least `least` times, and at least 1/divisor as often as the first. */
static struct culprits tally_finish(struct tally *tally, uint64_t least, uint64_t divisor)
{
    struct culprits culprits = {0};

    qsort(tally->slots, TALLY_SLOTS, sizeof *tally->slots, most_frequent_first);
    least = max_u64(least, tally->slots[0].count / divisor);
    for (; culprits.count < TALLY_SLOTS && tally->slots[culprits.count].count >= least; culprits.count++)
        if (culprits.count < COUNT_OF(culprits.xids))
            culprits.xids[culprits.count] = tally->slots[culprits.count].xid;
    return culprits;
}

static void tally_members(struct counter *counter, uint32_t multi)
{
    struct fault fault = {0};
    struct member_cursor cursor = multi_members(&counter->reader.logs->multis, multi, &fault);
    struct multi_member member;

    while (multi_next_member(&cursor, &member, &fault))
        tally_if_running(counter, &counter->members, member.xid);
}

/* Counts each running transaction's sub-XIDs, on the pages of pg_subtrans that were captured. */
static void tally_parents(struct counter *counter)
{
    const struct snapshot *snapshot = counter->reader.snapshot;
    const uint32_t next_xid = counter->dataset->next_xid;
    const uint32_t known =
        (xid_precedes(snapshot->xmax, next_xid) ? next_xid : snapshot->xmax) - snapshot->xmin;

    for (uint32_t distance = 0; distance < known; distance++) {
        const uint32_t xid = snapshot->xmin + distance;
        const uint8_t *page = slru_page(&counter->reader.logs->subtrans, xid / SUBTRANS_XIDS_PER_PAGE);

        if (page == NULL)
            distance += SUBTRANS_XIDS_PER_PAGE - 1 - xid % SUBTRANS_XIDS_PER_PAGE;
        else if (load_u32(page + xid % SUBTRANS_XIDS_PER_PAGE * 4) != XID_INVALID &&
                 is_running(counter, xid, &(struct fault){0}) && latest_status(counter, xid) != XACT_ABORTED)
            tally_add(&counter->parents, lookup_counter_topmost(counter->lookups, xid));
    }
}

static void count_lookups(struct counter *counter, const uint8_t *tuple, unsigned traits)
{
    const struct questions *questions = counter->questions;
    const bool pruned = traits & TRAIT(TRAIT_PRUNED);
    const bool has_updater = traits & TRAIT(TRAIT_NEEDS_MEMBERS);
    struct lookup_counts *counts =
        &counter->census->lookups[pruned ? LOOKUPS_TO_PRUNE : LOOKUPS_OF_EVERY_SCAN];
    struct lookup_counts *hinting = pruned ? counts : &counter->census->lookups[LOOKUPS_TO_SET_HINTS];

    if (has_updater && count_multixact_lookup(counter->lookups, counts, tuple_xmax(tuple)) && !pruned)
        tally_members(counter, tuple_xmax(tuple));
    for (unsigned i = 0; i < questions->search_count; i++)
        count_search(counter->lookups, counts, questions->searched[i], questions->found[i]);
    /* A multixact's updater never gets a hint. */
    for (unsigned i = 0; i < questions->clog_count; i++)
        count_clog_lookup(counter->lookups,
                          has_updater && i + 1 == questions->clog_count &&
                                  questions->in_clog[i] == questions->updater
                              ? counts
                              : hinting,
                          questions->in_clog[i]);
}

/* Before 9.4, freezing replaced xmin, and pg_upgrade keeps such tuples. initdb's own never need freezing. */
static inline unsigned header_traits(const uint8_t *tuple)
{
    const unsigned infomask = tuple_infomask(tuple);
    const uint32_t xmin = tuple_xmin(tuple);
    const bool has_xmax = !(infomask & HEAP_XMAX_INVALID);
    const bool frozen = infomask_is_frozen(infomask) | (xmin == XID_FROZEN) | (xmin == XID_BOOTSTRAP);

    return TRAIT(TRAIT_ANY) | frozen << TRAIT_FROZEN |
           (!frozen && (infomask & HEAP_XMIN_FROZEN)) << TRAIT_HINTED |
           (has_xmax && infomask_is_lock_only(infomask)) << TRAIT_LOCKED |
           (has_xmax && (infomask & HEAP_XMAX_IS_MULTI)) << TRAIT_MULTIXACT;
}

/* Adds what vacuum and pruning make of a tuple that is hidden, or that is being deleted. */
static unsigned add_vacuum_traits(struct counter *counter, const uint8_t *tuple, unsigned traits,
                                  bool page_is_pruned, struct fault *fault)
{
    struct fault ignored = {0}; /* a guessed horizon is no reason to refuse a capture */
    const unsigned class = classify_with(VACUUM_ORACLE, &counter->reader, counter->cutoffs, tuple,
                                         xid_is_normal(counter->dataset->horizon) ? fault : &ignored) &
                           VACUUM_CLASS_MASK;

    if (class == VACUUM_RECENTLY_DEAD) {
        const uint32_t deleter = traits & TRAIT(TRAIT_NEEDS_MEMBERS)
                                     ? counter->questions->updater
                                     : deleter_xid(VACUUM_ORACLE, &counter->reader, tuple, &ignored);

        counter->held_back_deleter_sum += (int32_t)(deleter - counter->cutoffs.horizon);
        traits |= TRAIT(TRAIT_HELD_BACK);
    }
    if (class == VACUUM_DEAD)
        return (traits & ~TRAIT(TRAIT_UNCOMMITTED)) | TRAIT(TRAIT_DEAD) |
               (page_is_pruned && !(traits & TRAIT(TRAIT_NEEDS_SEARCH))) << TRAIT_PRUNED;
    if (traits & TRAIT(TRAIT_UNCOMMITTED))
        tally_if_running(counter, &counter->inserters, tuple_xmin(tuple));
    return traits;
}

static inline unsigned judged_traits(struct counter *counter, const uint8_t *tuple, bool page_is_pruned,
                                     struct fault *fault)
{
    struct questions *questions = counter->questions;

    questions->traits = questions->search_count = questions->clog_count = 0;

    const struct verdict verdict = judge_with(SCAN_ORACLE, &counter->reader, tuple, fault);
    unsigned traits =
        questions->traits | verdict.visible << TRAIT_VISIBLE | (verdict.new_hints != 0) << TRAIT_NEEDS_HINT |
        (verdict.inserter == OUTCOME_RUNNING || verdict.deleter == OUTCOME_RUNNING) << TRAIT_RUNNING |
        (verdict.inserter == OUTCOME_RUNNING) << TRAIT_UNCOMMITTED |
        (verdict.inserter == OUTCOME_ABORTED) << TRAIT_ABORTED |
        (verdict.deleter == OUTCOME_COMMITTED) << TRAIT_DELETED;

    if (!verdict.visible || verdict.deleter == OUTCOME_RUNNING)
        traits = add_vacuum_traits(counter, tuple, traits, page_is_pruned, fault);
    if (questions->traits != 0)
        count_lookups(counter, tuple, traits);
    return traits;
}

static inline void note_age(struct counter *counter, uint32_t xid)
{
    const int32_t age = (int32_t)(counter->reader.snapshot->xmax - xid);

    if (UNLIKELY(age > counter->oldest_age) && xid_is_normal(xid)) {
        counter->oldest_age = age;
        counter->census->oldest_unfrozen = xid;
    }
}

/*
 * A scan on a primary prunes a page that is nearly full and has an old enough deletion. The scan's own
 * snapshot counts too, and that may be older than vacuum's horizon.
 */
static bool scan_prunes(const struct dataset *dataset, const uint8_t *page)
{
    const uint32_t oldest_deleter = load_u32(page + PAGE_PRUNE_XID_AT);
    const unsigned free_bytes = load_u16(page + PAGE_UPPER_AT) - load_u16(page + PAGE_LOWER_AT);

    return !dataset->snapshot.in_recovery && xid_is_normal(oldest_deleter) &&
           xid_precedes(oldest_deleter, dataset->horizon) &&
           xid_precedes(oldest_deleter, dataset->snapshot.xmin) &&
           (free_bytes < PAGE_BYTES / 10 || (load_u16(page + PAGE_FLAGS_AT) & PAGE_FLAG_FULL));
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

/* traits are those that any tuple on the page has. */
static void add_page(struct census *census, const uint8_t *page, unsigned traits)
{
    const bool has_live_row = traits & (TRAIT(TRAIT_VISIBLE) | TRAIT(TRAIT_UNCOMMITTED));

    census->all_visible_pages += page_is_all_visible(page);
    census->empty_pages += traits == 0;
    census->pages_needing_hints += (traits & TRAIT(TRAIT_NEEDS_HINT)) != 0;
    census->last_pages_without_live_rows = has_live_row ? 0 : census->last_pages_without_live_rows + 1;
    census->last_pages_without_rows =
        has_live_row || (traits & TRAIT(TRAIT_HELD_BACK)) ? 0 : census->last_pages_without_rows + 1;
}

static int count_page(void *context, uint8_t *page, uint16_t *lines, struct fault *fault)
{
    struct counter *counter = context;
    struct census *census = counter->census;
    const bool untested = page_skips_tests(page, counter->reader.snapshot);
    const bool pruned = scan_prunes(counter->dataset, page);
    const unsigned count = page_line_count(page);
    unsigned page_traits = 0;
    int visible = 0;

    if (!untested && deleters_are_far(counter->reader.snapshot))
        prefetch_parents(counter->reader.logs, page);
    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);

        if (line_state(pointer) != LP_NORMAL) {
            census->lines[line_state(pointer)]++;
            continue;
        }
        const uint8_t *tuple = page + line_offset(pointer);
        const unsigned infomask = tuple_infomask(tuple);
        const unsigned traits =
            header_traits(tuple) |
            (untested ? TRAIT(TRAIT_VISIBLE) : judged_traits(counter, tuple, pruned, fault));

        if (UNLIKELY(fault->kind != FAULT_NONE)) {
            fault->line = (uint16_t)line;
            return -1;
        }
        lines[visible] = (uint16_t)line;
        visible += (traits & TRAIT(TRAIT_VISIBLE)) != 0;
        page_traits |= traits;
        counter->by_traits[traits].tuples++;
        counter->by_traits[traits].bytes += round_up(line_length(pointer), TUPLE_ALIGN) + sizeof pointer;
        note_age(counter, infomask_is_frozen(infomask) ? XID_INVALID : tuple_xmin(tuple));
        note_age(counter, infomask & HEAP_XMAX_IS_MULTI ? XID_INVALID : tuple_xmax(tuple));
    }
    census->untested_tuples += untested ? visible : 0;
    add_page(census, page, page_traits);
    return visible;
}

static void finish(struct counter *counter)
{
    struct census *census = counter->census;

    for (unsigned traits = 0; traits < COUNT_OF(counter->by_traits); traits++) {
        for (unsigned trait = 0; counter->by_traits[traits].tuples > 0 && trait < TRAIT_COUNT; trait++) {
            if (traits & TRAIT(trait)) {
                census->tuples[trait] += counter->by_traits[traits].tuples;
                census->bytes[trait] += counter->by_traits[traits].bytes;
            }
        }
    }
    census->lines[LP_NORMAL] = census->tuples[TRAIT_ANY];
    lookup_counter_finish(counter->lookups, census->logs);
    if (counter->reader.snapshot->overflowed)
        tally_parents(counter);
    /* Any one overflowed transaction is the whole cause; of the others, only the larger ones matter. */
    census->overflowed = tally_finish(&counter->parents, CACHED_SUBXIDS_MAX + 1, UINT64_MAX);
    census->inserters = tally_finish(&counter->inserters, 1, 10);
    census->multixact_members = tally_finish(&counter->members, 1, 10);
    if (census->tuples[TRAIT_HELD_BACK] > 0)
        census->mean_held_back_deleter =
            counter->cutoffs.horizon +
            (int32_t)(counter->held_back_deleter_sum / (double)census->tuples[TRAIT_HELD_BACK]);
}

bool census_take(struct census *census, const struct capture *capture, struct error *err)
{
    const struct dataset *dataset = &capture->dataset;
    const struct snapshot_request request = {.snapshot = &dataset->snapshot,
                                             .logs = &dataset->logs,
                                             .expected_lookups = dataset->page_count * PAGE_LINES_MAX,
                                             .one_at_a_time = true};
    void *memory = aligned_alloc(CACHE_ALIGN, round_up(snapshot_auto.bytes(&request) + 1, CACHE_ALIGN));
    struct lookup_counter *lookups = lookup_counter_new(capture);
    struct counter *counter = calloc(1, sizeof *counter);
    struct questions questions = {0};
    bool done = (memory != NULL && lookups != NULL && counter != NULL) || error_out_of_memory(err);

    *census = (struct census){0};
    if (done) {
        counter->reader = dataset_reader(dataset);
        counter->dataset = dataset;
        counter->census = census;
        counter->lookups = lookups;
        counter->questions = &questions;
        counter->cutoffs = dataset_vacuum_cutoffs(dataset);
        counter->oldest_age = INT32_MIN;
        snapshot_auto.prepare(&counter->running, &request, memory);
        done = capture_verify_with(capture, count_page, counter, err);
    }
    if (done)
        finish(counter);
    free(counter);
    free(lookups);
    free(memory);
    return done;
}
