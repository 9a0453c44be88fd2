#include "diagnosis/cost.h"

#include <math.h>

#define PAGE_ROOM_BYTES (PAGE_BYTES - PAGE_HEADER_BYTES)
#define FIRST_VECTOR_SEARCH_RELEASE 16
#define VECTOR_SEARCH_XIDS_MIN 16
#define FIRST_RELEASE_WITH_CHECKSUMS_ON 18

/* scripts/calibrate-inspect measures these. docs/inspect.md gives the host and the method. */
const struct step_time step_times[STEP_COUNT] = {
    [STEP_QUERY] = {"query", 52000},
    [STEP_PAGE] = {"page", 150},
    [STEP_PAGE_READ] = {"page_read", 1400},
    [STEP_LINE_WITHOUT_TUPLE] = {"line_without_tuple", 0.95},
    [STEP_ROW] = {"row", 26},
    [STEP_VISIBLE_TEST] = {"visible_test", 8.1},
    [STEP_HIDDEN_TEST] = {"hidden_test", 12},
    [STEP_XID_COMPARED] = {"xid_compared", 0.34},
    [STEP_XID_COMPARED_BY_VECTOR] = {"xid_compared_by_vector", 0.059},
    [STEP_SUBTRANS_LOOKUP] = {"subtrans_lookup", 20},
    [STEP_CLOG_LOOKUP] = {"clog_lookup", 18},
    [STEP_LOG_READ] = {"log_read", 4900},
    [STEP_MULTIXACT] = {"multixact", 29},
    [STEP_MULTIXACT_CACHE_ENTRY] = {"multixact_cache_entry", 1.4},
    [STEP_MULTIXACT_CACHE_MISS] = {"multixact_cache_miss", 36},
    [STEP_MULTIXACT_MEMBER] = {"multixact_member", 22},
    [STEP_HINT] = {"hint", 34},
    [STEP_PAGE_LOGGED] = {"page_logged", 6000},
    [STEP_TUPLE_PRUNED] = {"tuple_pruned", 22},
};

double work_ms(const struct work *work)
{
    double ns = 0;

    for (enum step step = 0; step < STEP_COUNT; step++)
        ns += work->steps[step] * step_times[step].ns;
    return ns / 1e6;
}

struct work scan_work(const struct scan_estimate *estimate, bool next_scan)
{
    struct work total = estimate->visible_rows;

    for (enum cause_kind cause = 0; cause < CAUSE_KINDS; cause++)
        for (enum step step = 0; step < STEP_COUNT; step++)
            total.steps[step] += estimate->every_scan[cause].steps[step] +
                                 (next_scan ? estimate->next_scan_only[cause].steps[step] : 0);
    return total;
}

/* The pages that so many bytes of tuples fill. Wide tuples leave a remainder that no rewrite would save. */
static double pages_filled(const struct census *census, uint64_t bytes)
{
    if (bytes == 0)
        return 0;
    const double mean = (double)census->bytes[TRAIT_ANY] / (double)census->tuples[TRAIT_ANY];

    return (double)bytes / (fmax(1, floor(PAGE_ROOM_BYTES / mean)) * mean);
}

/* A scan leaves shared buffers much as they were, so it has to read at least the pages that do not fit. */
static double share_read(const struct capture_facts *facts)
{
    if (facts->shared_buffers == FACT_UNKNOWN || facts->table_blocks <= facts->shared_buffers)
        return 0;
    return 1 - (double)facts->shared_buffers / (double)facts->table_blocks;
}

static void add_pages(struct work *work, const struct capture *capture, double pages)
{
    work->steps[STEP_PAGE] += pages;
    work->steps[STEP_PAGE_READ] += pages * share_read(&capture->facts);
}

static void add_rows_and_pages(struct scan_estimate *estimate, const struct capture *capture,
                               const struct census *census)
{
    const uint64_t *tuples = census->tuples;
    const uint64_t *bytes = census->bytes;
    const double pages = (double)capture->dataset.page_count;
    /* Tuples of mixed sizes may pack better than those of the mean size. */
    const double scale = fmin(1, pages / fmax(1, pages_filled(census, bytes[TRAIT_ANY])));
    const uint64_t dead = tuples[TRAIT_ANY] - tuples[TRAIT_VISIBLE] - tuples[TRAIT_UNCOMMITTED];
    struct work *dead_rows = &estimate->every_scan[CAUSE_DEAD_ROWS];
    struct work *uncommitted_rows = &estimate->every_scan[CAUSE_UNCOMMITTED_ROWS];
    struct work *free_space = &estimate->every_scan[CAUSE_FREE_SPACE];

    estimate->visible_rows.steps[STEP_QUERY] = 1;
    estimate->visible_rows.steps[STEP_ROW] = (double)tuples[TRAIT_VISIBLE];
    estimate->visible_rows.steps[STEP_VISIBLE_TEST] =
        (double)(tuples[TRAIT_VISIBLE] - census->untested_tuples);
    add_pages(&estimate->visible_rows, capture, scale * pages_filled(census, bytes[TRAIT_VISIBLE]));

    uncommitted_rows->steps[STEP_HIDDEN_TEST] = (double)tuples[TRAIT_UNCOMMITTED];
    add_pages(uncommitted_rows, capture, scale * pages_filled(census, bytes[TRAIT_UNCOMMITTED]));

    /* Pruning leaves a tuple's line pointer and its page for later scans to pass over. */
    estimate->dead_pages =
        scale * pages_filled(census, bytes[TRAIT_ANY] - bytes[TRAIT_VISIBLE] - bytes[TRAIT_UNCOMMITTED]);
    dead_rows->steps[STEP_HIDDEN_TEST] = (double)(dead - tuples[TRAIT_PRUNED]);
    dead_rows->steps[STEP_LINE_WITHOUT_TUPLE] = (double)tuples[TRAIT_PRUNED];
    add_pages(dead_rows, capture, estimate->dead_pages);
    estimate->next_scan_only[CAUSE_DEAD_ROWS].steps[STEP_TUPLE_PRUNED] = (double)tuples[TRAIT_PRUNED];

    estimate->free_pages = fmax(0, pages - pages_filled(census, bytes[TRAIT_ANY]));
    free_space->steps[STEP_LINE_WITHOUT_TUPLE] =
        (double)(census->lines[LP_UNUSED] + census->lines[LP_REDIRECT] + census->lines[LP_DEAD]);
    add_pages(free_space, capture, estimate->free_pages);
}

/* A search that finds its XID stops halfway, on average. */
static void add_searches(struct work *work, const struct capture *capture, const struct lookup_counts *counts)
{
    const struct snapshot *snapshot = &capture->dataset.snapshot;
    const size_t lists[] = {snapshot_searched_subxip(snapshot), snapshot_searched_xip(snapshot)};
    const double whole_searches = (double)counts->searches - (double)counts->searches_that_find / 2;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const bool by_vector =
            capture->server_major >= FIRST_VECTOR_SEARCH_RELEASE && lists[i] >= VECTOR_SEARCH_XIDS_MIN;

        work->steps[by_vector ? STEP_XID_COMPARED_BY_VECTOR : STEP_XID_COMPARED] +=
            whole_searches * (double)lists[i];
    }
}

static void add_clog_and_multixacts(struct work *work, const struct lookup_counts *counts)
{
    work->steps[STEP_CLOG_LOOKUP] += (double)counts->page_lookups[LOG_CLOG];
    work->steps[STEP_MULTIXACT] += (double)counts->multixacts;
    work->steps[STEP_MULTIXACT_CACHE_ENTRY] += (double)counts->multixact_cache_entries;
    work->steps[STEP_MULTIXACT_CACHE_MISS] += (double)counts->multixact_cache_misses;
    work->steps[STEP_MULTIXACT_MEMBER] += (double)counts->multixact_members;
    work->steps[STEP_LOG_READ] +=
        (double)(counts->file_reads[LOG_CLOG] + counts->file_reads[LOG_MULTI_OFFSETS] +
                 counts->file_reads[LOG_MULTI_MEMBERS]);
}

/* A standby writes no WAL. */
static bool hints_are_logged(const struct capture *capture)
{
    const struct capture_facts *facts = &capture->facts;
    const bool checksums = facts->data_checksums == FLAG_UNKNOWN
                               ? capture->server_major >= FIRST_RELEASE_WITH_CHECKSUMS_ON
                               : facts->data_checksums == FLAG_YES;

    return (checksums || facts->wal_log_hints == FLAG_YES) && !capture->dataset.snapshot.in_recovery;
}

struct scan_estimate estimate_scan(const struct capture *capture, const struct census *census)
{
    const struct lookup_counts *lasting = &census->lookups[LOOKUPS_OF_EVERY_SCAN];
    struct scan_estimate estimate = {0};
    struct work *overflow = &estimate.every_scan[CAUSE_SUBXID_OVERFLOW];
    struct work *unhinted = &estimate.next_scan_only[CAUSE_UNHINTED];

    add_rows_and_pages(&estimate, capture, census);
    add_searches(&estimate.every_scan[CAUSE_WIDE_SNAPSHOT], capture, lasting);
    overflow->steps[STEP_SUBTRANS_LOOKUP] = (double)lasting->page_lookups[LOG_SUBTRANS];
    overflow->steps[STEP_LOG_READ] = (double)lasting->file_reads[LOG_SUBTRANS];
    add_clog_and_multixacts(&estimate.every_scan[CAUSE_MULTIXACTS], lasting);
    add_clog_and_multixacts(&estimate.next_scan_only[CAUSE_DEAD_ROWS], &census->lookups[LOOKUPS_TO_PRUNE]);
    add_clog_and_multixacts(unhinted, &census->lookups[LOOKUPS_TO_SET_HINTS]);
    unhinted->steps[STEP_HINT] = (double)census->tuples[TRAIT_NEEDS_HINT];
    unhinted->steps[STEP_PAGE_LOGGED] = hints_are_logged(capture) ? (double)census->pages_needing_hints : 0;
    return estimate;
}
