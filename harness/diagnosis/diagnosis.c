#include "diagnosis/diagnosis.h"

#include <math.h>

#include "report/text.h"
#include "workloads/capture/verify.h"

/* A cause matters once it adds this share to the visible rows' own time, and enough time to be noticed. */
#define SHARE_THAT_MATTERS 0.1
#define MS_THAT_MATTER_EVERY_SCAN 0.1
#define MS_THAT_MATTER_ONCE 1.0

/* VACUUM truncates a table that ends in at least this many empty pages, or this share of its pages. */
#define TRUNCATED_PAGES_MIN 1000
#define TRUNCATED_SHARE_MIN (1.0 / 16)

#define FULL_VACUUM "VACUUM FULL, which locks out all reads and writes while it rewrites the table"

struct context {
    struct pool *pool;
    const struct capture *capture;
    const struct capture_facts *facts;
    const struct snapshot *snapshot;
    const struct census *census;
    const struct scan_estimate *estimate;
    const char *there; /* where changes have to be made: " on the primary", or "" */
};

#define SAY(context, ...) pool_printf((context)->pool, __VA_ARGS__)

const char *count_text(struct pool *pool, double count)
{
    return pool_printf(pool, "%s", (count < 100 ? format_count(count) : format_number(count)).text);
}

const char *ms_text(struct pool *pool, double ms)
{
    if (ms < 10)
        return pool_printf(pool, "%.*f", ms < 1 ? 2 : 1, ms);
    const double unit = pow(10, floor(log10(ms)) - 1);

    return count_text(pool, round(ms / unit) * unit);
}

static const char *number(const struct context *c, double count)
{
    return count_text(c->pool, count);
}

/* Never 0% of some, nor 100% of less than all. */
static const char *percent(const struct context *c, double part, double whole)
{
    if (part > 0 && part < whole / 100)
        return "under 1%";
    return SAY(c, "%s", format_percent(part < whole ? fmin(part / whole, 0.99) : 1).text);
}

/* Such as "1,000 rows (25%)". */
static const char *rows(const struct context *c, uint64_t count)
{
    return SAY(c, "%s row%s (%s)", number(c, (double)count), plural(count),
               percent(c, (double)count, (double)c->census->tuples[TRAIT_ANY]));
}

static bool is_partial(const struct context *c)
{
    return c->capture->dataset.first_block > 0 ||
           c->facts->table_blocks > (int64_t)c->capture->dataset.page_count;
}

/* An older capture does not give the table's size. One that starts at block 0 is taken to be whole. */
static bool reaches_table_end(const struct context *c)
{
    const struct dataset *dataset = &c->capture->dataset;

    if (c->facts->table_blocks == FACT_UNKNOWN)
        return dataset->first_block == 0;
    return (int64_t)(dataset->first_block + dataset->page_count) >= c->facts->table_blocks;
}

static bool vacuum_truncates(const struct context *c, uint64_t last_pages)
{
    const double table_pages = (double)(c->capture->dataset.first_block + c->capture->dataset.page_count);

    return reaches_table_end(c) &&
           (double)last_pages >= fmin(TRUNCATED_PAGES_MIN, TRUNCATED_SHARE_MIN * table_pages);
}

static const char *transaction(const struct context *c, uint32_t xid)
{
    const struct running_transaction *known = facts_find_transaction(c->facts, xid);

    if (known == NULL)
        return SAY(c, "the transaction with XID %u%s", xid, c->there);
    if (known->pid == 0)
        return SAY(c, "the prepared transaction with XID %u", xid);
    return SAY(c, "the transaction of process %u (XID %u)", known->pid, xid);
}

static size_t listed_count(const struct culprits *culprits)
{
    return min_u64(culprits->count, COUNT_OF(culprits->xids));
}

static const char *transactions(const struct context *c, const struct culprits *culprits)
{
    struct name_list names = {0};

    for (size_t i = 0; i < listed_count(culprits); i++)
        name_list_add(&names, transaction(c, culprits->xids[i]));
    names.count = culprits->count;
    return name_list_text(c->pool, &names, COUNT_OF(culprits->xids));
}

static void add_culprit(struct culprits *culprits, uint32_t xid)
{
    if (culprits->count < COUNT_OF(culprits->xids))
        culprits->xids[culprits->count] = xid;
    culprits->count++;
}

static bool is_culprit(const struct culprits *culprits, uint32_t xid)
{
    return xid_is_listed(culprits->xids, listed_count(culprits), xid);
}

static uint32_t horizon(const struct context *c)
{
    return dataset_vacuum_cutoffs(&c->capture->dataset).horizon;
}

/* Whether the horizon is at the oldest running XID, with no other holder on record. */
static bool oldest_xid_holds_horizon(const struct context *c)
{
    return c->facts->horizon_holder == HOLDER_UNKNOWN && horizon(c) == c->snapshot->xmin &&
           snapshot_window(c->snapshot) > 0;
}

/* XID_INVALID if the holder has none. */
static uint32_t holder_xid(const struct context *c)
{
    if (oldest_xid_holds_horizon(c))
        return c->snapshot->xmin;
    return c->facts->horizon_xid == FACT_UNKNOWN ? XID_INVALID : (uint32_t)c->facts->horizon_xid;
}

/* What to do so that vacuum's horizon advances. NULL if nothing holds it. */
static const char *release_horizon(const struct context *c)
{
    const long long pid = c->facts->horizon_pid;
    const char *holds = SAY(c, "holds the horizon at XID %u", horizon(c));

    if (oldest_xid_holds_horizon(c))
        return SAY(c, "end %s, which probably %s", transaction(c, c->snapshot->xmin), holds);
    if (c->facts->horizon_holder == HOLDER_NONE)
        return NULL;
    if (c->facts->horizon_holder == HOLDER_PROCESS && pid != FACT_UNKNOWN)
        return SAY(c, "end the transaction of process %lld%s, which %s", pid,
                   c->snapshot->in_recovery ? " on this standby" : "", holds);
    if (c->facts->horizon_holder == HOLDER_PREPARED && xid_is_normal(holder_xid(c)))
        return SAY(c, "commit or roll back the prepared transaction with XID %u, which %s", holder_xid(c),
                   holds);
    if (c->facts->horizon_holder == HOLDER_SLOT && pid == FACT_UNKNOWN)
        return SAY(c, "drop the unused replication slot that %s, or let its standby catch up", holds);
    if (c->facts->horizon_holder == HOLDER_SLOT || c->facts->horizon_holder == HOLDER_STANDBY)
        return SAY(c, "end the oldest transaction on the standby%s, whose hot_standby_feedback %s%s",
                   pid == FACT_UNKNOWN ? "" : SAY(c, " that WAL sender process %lld serves", pid), holds,
                   c->facts->horizon_holder == HOLDER_SLOT ? " through a replication slot" : "");
    if (c->facts->horizon_holder == HOLDER_DEFERRAL)
        return SAY(c, "lower vacuum_defer_cleanup_age, which %s", holds);
    return SAY(c, "end the transaction or replication slot that %s", holds);
}

/* A few rows are always held back on a busy server, and are no reason to end anything. */
static bool many_are_held_back(const struct context *c)
{
    return c->census->tuples[TRAIT_HELD_BACK] * 4 > c->census->tuples[TRAIT_DEAD];
}

/* first may be NULL. */
static const char *then_vacuum(const struct context *c, const char *first)
{
    return SAY(c, "%s%srun VACUUM%s", first != NULL ? first : "", first != NULL ? ", then " : "", c->there);
}

static const char *truncation(const struct context *c, uint64_t pages)
{
    return SAY(c, "which cuts the last %s pages off the table under a brief exclusive lock",
               number(c, (double)pages));
}

struct finding {
    const char *name;
    const char *problem;
    const char *remedy;
};

static struct finding find_dead_rows(const struct context *c)
{
    const uint64_t *tuples = c->census->tuples;
    const char *release = many_are_held_back(c) ? release_horizon(c) : NULL;
    const uint64_t last_pages =
        release != NULL ? c->census->last_pages_without_live_rows : c->census->last_pages_without_rows;
    const struct work *work = &c->estimate->every_scan[CAUSE_DEAD_ROWS];
    const double tests_ms = work->steps[STEP_HIDDEN_TEST] * step_times[STEP_HIDDEN_TEST].ns / 1e6;
    const char *remedy = then_vacuum(c, release);

    if (release == NULL && !xid_is_normal(c->capture->dataset.horizon))
        remedy = SAY(c, "%s once no old snapshot needs them", remedy);
    else if (vacuum_truncates(c, last_pages) && (double)last_pages > c->estimate->dead_pages / 2)
        remedy = SAY(c, "%s, %s", remedy, truncation(c, last_pages));
    else if (tests_ms < work_ms(work) / 2 && !is_partial(c))
        remedy = SAY(c, "%s, which frees their space for new rows; scans still read it until a " FULL_VACUUM,
                     remedy);
    return (struct finding){
        "dead-rows",
        SAY(c, "%s are deleted or rolled back%s",
            rows(c, tuples[TRAIT_ANY] - tuples[TRAIT_VISIBLE] - tuples[TRAIT_UNCOMMITTED]),
            release != NULL
                ? SAY(c, ", and vacuum must keep %s of them",
                      tuples[TRAIT_DEAD] == 0 ? "all" : number(c, (double)tuples[TRAIT_HELD_BACK]))
                : ""),
        remedy};
}

static struct finding find_uncommitted_rows(const struct context *c)
{
    return (struct finding){"uncommitted-rows",
                            SAY(c, "%s are not committed yet", rows(c, c->census->tuples[TRAIT_UNCOMMITTED])),
                            c->census->inserters.count == 0
                                ? "their transactions ended during the capture, so capture the table again"
                                : SAY(c, "commit %s, or roll back and %s",
                                      transactions(c, &c->census->inserters), then_vacuum(c, NULL))};
}

static struct finding find_free_space(const struct context *c)
{
    const double pages = (double)c->capture->dataset.page_count;
    const double empty = (double)c->census->empty_pages;
    const uint64_t last_pages = c->census->last_pages_without_rows;
    const bool truncates = vacuum_truncates(c, last_pages);
    struct finding finding = {
        "free-space",
        SAY(c, "%s of the pages' room is free space", percent(c, c->estimate->free_pages, pages)), NULL};

    if (empty > c->estimate->free_pages / 2) {
        finding.name = "empty-pages";
        finding.problem = SAY(c, "%s of pages hold no row", percent(c, empty, pages));
    }
    if (truncates && (double)last_pages > c->estimate->free_pages / 2)
        finding.remedy = SAY(c, "%s, %s", then_vacuum(c, NULL), truncation(c, last_pages));
    else if (is_partial(c))
        finding.remedy = SAY(c,
                             "%s so that new rows can use the space, and capture the whole table to see "
                             "whether a rewrite would pay",
                             then_vacuum(c, NULL));
    else
        finding.remedy =
            SAY(c, "unless new rows will fill that space or fillfactor reserves it, run%s " FULL_VACUUM,
                c->snapshot->in_recovery ? ", on the primary," : "");
    return finding;
}

static uint64_t file_reads(const struct context *c, enum log_kind log)
{
    return c->census->lookups[LOOKUPS_OF_EVERY_SCAN].file_reads[log];
}

static const char *with_reads(const struct context *c, uint64_t reads)
{
    return reads == 0 ? "" : SAY(c, ", with about %s file reads", number(c, (double)reads));
}

/* Adds a setting that would end a log's file reads, on a release that has one. */
static void suggest_buffers(const struct context *c, struct name_list *settings, enum log_kind log,
                            const char *setting)
{
    const uint64_t enough = UINT64_C(1) << log2_ceil(c->census->logs[log].pages + SLRU_BANK_BUFFERS);

    if (file_reads(c, log) > 0 && c->capture->server_major >= SLRU_FIRST_BANKED_RELEASE &&
        enough > c->census->logs[log].buffers && enough <= SLRU_BUFFERS_MAX)
        name_list_add(settings, SAY(c, "%s = %llu", setting, (unsigned long long)enough));
}

static const char *or_more_buffers(const struct context *c, const char *remedy,
                                   const struct name_list *settings)
{
    if (settings->count == 0)
        return remedy;
    return SAY(c, "%s. After a restart, %s would spare the file reads", remedy,
               name_list_text(c->pool, settings, settings->count));
}

/* The multixacts go with the old row versions, which stay until the lockers and the horizon's holder end. */
static struct finding find_multixacts(const struct context *c)
{
    const struct culprits *members = &c->census->multixact_members;
    const char *release =
        many_are_held_back(c) && !is_culprit(members, holder_xid(c)) ? release_horizon(c) : NULL;
    struct name_list settings = {0};

    if (members->count > 0)
        release = SAY(c, "end %s, which still hold%s them%s%s", transactions(c, members),
                      members->count == 1 ? "s" : "", release != NULL ? ", and " : "",
                      release != NULL ? release : "");
    suggest_buffers(c, &settings, LOG_MULTI_OFFSETS, "multixact_offset_buffers");
    suggest_buffers(c, &settings, LOG_MULTI_MEMBERS, "multixact_member_buffers");
    return (struct finding){
        "multixacts",
        SAY(c, "%s were updated while locked, as by a foreign key, so a scan looks up their multixacts%s",
            rows(c, c->census->lookups[LOOKUPS_OF_EVERY_SCAN].multixacts),
            with_reads(c, file_reads(c, LOG_MULTI_OFFSETS) + file_reads(c, LOG_MULTI_MEMBERS))),
        or_more_buffers(c, then_vacuum(c, release), &settings)};
}

/* Newer releases tell which sessions have overflowed; the rest have to be found in pg_subtrans. */
static struct culprits overflowed_transactions(const struct context *c)
{
    const struct culprits *found = &c->census->overflowed;
    struct culprits culprits = {0};

    for (size_t i = 0; i < c->facts->transaction_count; i++)
        if (c->facts->transactions[i].overflowed == FLAG_YES)
            add_culprit(&culprits, c->facts->transactions[i].xid);
    if (culprits.count == 0)
        return *found;
    for (size_t i = 0; i < listed_count(found); i++) {
        const struct running_transaction *known = facts_find_transaction(c->facts, found->xids[i]);

        if (known == NULL || known->overflowed != FLAG_YES)
            add_culprit(&culprits, found->xids[i]);
    }
    return culprits;
}

/* On a standby, snapshots stay overflowed until every transaction older than the last such sub-XID ends. */
static struct finding find_subxid_overflow(const struct context *c)
{
    const struct culprits culprits = overflowed_transactions(c);
    const char *remedy = SAY(c, "end %s %s over 64 subtransactions (savepoints or exception blocks)",
                             culprits.count == 0 ? SAY(c, "any transaction%s that", c->there)
                                                 : SAY(c, "%s, which", transactions(c, &culprits)),
                             culprits.count > 1 ? "each have" : "has");
    struct name_list settings = {0};

    if (!is_culprit(&culprits, c->snapshot->xmin))
        remedy = SAY(c, "%s; %s end %s, the oldest, which keeps those rows inside the snapshot's window",
                     remedy, c->snapshot->in_recovery ? "and" : "or", transaction(c, c->snapshot->xmin));
    suggest_buffers(c, &settings, LOG_SUBTRANS, "subtransaction_buffers");
    return (struct finding){"subxid-overflow",
                            SAY(c, "the snapshot has overflowed, so %s need pg_subtrans%s",
                                rows(c, c->census->tuples[TRAIT_NEEDS_SEARCH]),
                                with_reads(c, file_reads(c, LOG_SUBTRANS))),
                            or_more_buffers(c, remedy, &settings)};
}

static struct finding find_wide_snapshot(const struct context *c)
{
    const size_t listed = snapshot_searched_xip(c->snapshot) + snapshot_searched_subxip(c->snapshot);

    return (struct finding){
        "wide-snapshot",
        SAY(c, "%s are inside the snapshot's window, so each needs a search of %s running XID%s",
            rows(c, c->census->tuples[TRAIT_NEEDS_SEARCH]), number(c, (double)listed), plural(listed)),
        SAY(c, "end the oldest transactions, starting with %s, or run fewer writers at once",
            transaction(c, c->snapshot->xmin))};
}

static bool capture_scanned(const struct context *c)
{
    return c->facts->scanned == FLAG_UNKNOWN ? capture_has_expected(c->capture)
                                             : c->facts->scanned == FLAG_YES;
}

static struct finding find_unhinted(const struct context *c)
{
    const char *remedy = "the next scan or VACUUM sets them";

    if (c->snapshot->in_recovery)
        remedy = "a scan sets them, but a standby with checksums loses them when it evicts the page; VACUUM "
                 "(FREEZE) on the primary ends that";
    else if (capture_scanned(c))
        remedy = "one scan sets them, and the capture's own scan has done so";
    return (struct finding){
        "unhinted", SAY(c, "%s lack hint bits", rows(c, c->census->tuples[TRAIT_NEEDS_HINT])), remedy};
}

static struct finding (*const finders[CAUSE_KINDS])(const struct context *) = {
    [CAUSE_DEAD_ROWS] = find_dead_rows,
    [CAUSE_UNCOMMITTED_ROWS] = find_uncommitted_rows,
    [CAUSE_FREE_SPACE] = find_free_space,
    [CAUSE_MULTIXACTS] = find_multixacts,
    [CAUSE_SUBXID_OVERFLOW] = find_subxid_overflow,
    [CAUSE_WIDE_SNAPSHOT] = find_wide_snapshot,
    [CAUSE_UNHINTED] = find_unhinted,
};

static bool ranks_before(const struct cause *a, const struct cause *b)
{
    return a->lasting != b->lasting ? a->lasting : a->ms > b->ms;
}

/* A range of blocks is a sample, so it need show only its share of the time. */
static bool matters(const struct context *c, double ms, double least_ms)
{
    const double pages = (double)c->capture->dataset.page_count;

    return ms >= SHARE_THAT_MATTERS * work_ms(&c->estimate->visible_rows) &&
           ms >= least_ms * pages / fmax(1, fmax(pages, (double)c->facts->table_blocks));
}

static void rank_causes(const struct context *c, struct diagnosis *diagnosis)
{
    for (enum cause_kind kind = 0; kind < CAUSE_KINDS; kind++) {
        const double every_scan = work_ms(&c->estimate->every_scan[kind]);
        const bool lasting = matters(c, every_scan, MS_THAT_MATTER_EVERY_SCAN);
        const double ms = lasting ? every_scan : work_ms(&c->estimate->next_scan_only[kind]);

        if (!lasting && !matters(c, ms, MS_THAT_MATTER_ONCE))
            continue;
        const struct finding finding = finders[kind](c);
        const struct cause cause = {finding.name, SAY(c, "%s; %s", finding.problem, finding.remedy), ms,
                                    lasting};
        size_t place = diagnosis->cause_count++;

        for (; place > 0 && ranks_before(&cause, &diagnosis->causes[place - 1]); place--)
            diagnosis->causes[place] = diagnosis->causes[place - 1];
        diagnosis->causes[place] = cause;
    }
}

/* What the conclusion is about. */
static const char *scope(const struct context *c)
{
    const struct dataset *dataset = &c->capture->dataset;
    const bool size_known = c->facts->table_blocks != FACT_UNKNOWN;

    if (is_partial(c) && dataset->page_count > 0)
        return SAY(c, "blocks %u to %zu%s", dataset->first_block,
                   dataset->first_block + dataset->page_count - 1,
                   size_known ? SAY(c, " (%s of the table)",
                                    percent(c, (double)dataset->page_count, (double)c->facts->table_blocks))
                              : "");
    if (!size_known || is_partial(c))
        return SAY(c, "the %s captured page%s", number(c, (double)dataset->page_count),
                   plural(dataset->page_count));
    return c->facts->has_children == FLAG_YES || c->facts->toast_blocks > 0 ? "the table's own pages" : NULL;
}

/* The parts of the table that a query may read, but that were not captured. */
static const char *left_out(const struct context *c)
{
    struct name_list parts = {0};

    if (is_partial(c))
        name_list_add(&parts, "its other blocks");
    if (c->facts->has_children == FLAG_YES)
        name_list_add(&parts, "its inheritance children");
    if (c->facts->toast_blocks > 0)
        name_list_add(&parts, SAY(c, "its TOAST table (%s)",
                                  format_bytes((double)c->facts->toast_blocks * PAGE_BYTES).text));
    if (parts.count == 0)
        return "";
    return SAY(c, " To judge the whole table, also capture %s.",
               name_list_text(c->pool, &parts, parts.count));
}

static const char *conclude(const struct context *c, const struct diagnosis *diagnosis)
{
    const struct cause *first = &diagnosis->causes[0];
    const struct work scan = scan_work(c->estimate, diagnosis->cause_count > 0 && !first->lasting);
    const char *ms = ms_text(c->pool, work_ms(&scan));
    const char *covered = scope(c);

    if (diagnosis->cause_count > 0)
        return SAY(c, "Slow to scan%s%s%s: %s.%s", first->lasting ? "" : " once",
                   covered && is_partial(c) ? " in " : "", covered && is_partial(c) ? covered : "",
                   first->text, left_out(c));
    if (covered == NULL)
        return SAY(c, "Nothing in this table's pages makes it slow: a scan takes about %s ms.", ms);
    return SAY(c, "No cause of slow scans is in %s, which take about %s ms.%s", covered, ms, left_out(c));
}

static void add_note(const struct context *c, struct diagnosis *diagnosis, const char *note)
{
    *POOL_APPEND(c->pool, diagnosis->notes, diagnosis->note_count) = note;
}

/* Only the oldest holder of the horizon is recorded. Once it ends, the next takes its place. */
static void note_other_holders(const struct context *c, struct diagnosis *diagnosis)
{
    struct culprits others = {0};

    for (size_t i = 0; i < c->facts->transaction_count; i++) {
        const uint32_t xid = c->facts->transactions[i].xid;

        if (xid != holder_xid(c) && xid_at_or_after(xid, horizon(c)) &&
            xid_precedes(xid, c->census->mean_held_back_deleter))
            add_culprit(&others, xid);
    }
    if (others.count > 0)
        add_note(
            c, diagnosis,
            SAY(c, "Dead rows are also held back by %s, if in this database.", transactions(c, &others)));
}

static void note_assumptions(const struct context *c, struct diagnosis *diagnosis)
{
    const struct capture_facts *facts = c->facts;
    struct name_list assumed = {0};

    if (facts->table_blocks == FACT_UNKNOWN && !is_partial(c))
        name_list_add(&assumed, "these pages are the whole table");
    if (facts->shared_buffers == FACT_UNKNOWN)
        name_list_add(&assumed, "the table fits in shared buffers");
    if (facts->buffers[LOG_SUBTRANS] == FACT_UNKNOWN)
        name_list_add(&assumed, "the server has default settings");
    if (!xid_is_normal(c->capture->dataset.horizon))
        name_list_add(&assumed, "vacuum's horizon is the snapshot's xmin");
    if (assumed.count > 0)
        add_note(c, diagnosis,
                 SAY(c, "The capture does not say, so it is assumed that %s.",
                     name_list_text(c->pool, &assumed, assumed.count)));
    if (c->snapshot->in_recovery && c->census->tuples[TRAIT_DELETED] > 0)
        add_note(
            c, diagnosis,
            "A standby cannot see all that holds the primary's horizon; capture the primary to find out.");
    else if (facts->horizon_holder == HOLDER_UNKNOWN && c->census->tuples[TRAIT_HELD_BACK] > 0)
        add_note(c, diagnosis, "This horizon may count writers in other databases, which VACUUM ignores.");
    if (!capture_has_expected(c->capture))
        add_note(c, diagnosis,
                 "The capture has no expected.ctid, so its rows were not checked against the server's.");
}

struct diagnosis diagnose(struct pool *pool, const struct capture *capture, const struct census *census)
{
    struct diagnosis diagnosis = {.estimate = estimate_scan(capture, census)};
    const struct context context = {.pool = pool,
                                    .capture = capture,
                                    .facts = &capture->facts,
                                    .snapshot = &capture->dataset.snapshot,
                                    .census = census,
                                    .estimate = &diagnosis.estimate,
                                    .there = capture->dataset.snapshot.in_recovery ? " on the primary" : ""};

    rank_causes(&context, &diagnosis);
    diagnosis.conclusion = conclude(&context, &diagnosis);
    if (diagnosis.cause_count > 0 && many_are_held_back(&context))
        note_other_holders(&context, &diagnosis);
    note_assumptions(&context, &diagnosis);
    return diagnosis;
}
