#include "cli/inspect_advice.h"

#include "mvcc/xid.h"
#include "report/text.h"

/* Rough costs in a server, in units of one hinted row's test. They only rank the causes. */
#define COST_DEAD_ROW 1.5
#define COST_FIRST_VISIT 2.0 /* it costs more, but only once */
#define COST_SEARCH 0.5
#define COST_PER_LISTED_XID 0.01
#define COST_SUBTRANS 3.5
#define COST_MEMBERS 10.0
#define COST_LOG_READ 200.0
#define COST_EMPTY_PAGE 100.0
/* A cause is named once it adds this share to the cost of testing every row. */
#define WORTH_NAMING 0.25

struct adviser {
    struct pool *pool;
    const struct dataset *dataset;
    const struct census *census;
    struct advice advice;
};

static void consider(struct adviser *adviser, const char *name, double weight, const char *text)
{
    struct advice *advice = &adviser->advice;
    size_t place = advice->count;

    if (weight <= WORTH_NAMING * (double)adviser->census->tuples[TRAIT_ANY])
        return;
    for (advice->count++; place > 0 && advice->causes[place - 1].weight < weight; place--)
        advice->causes[place] = advice->causes[place - 1];
    advice->causes[place] = (struct cause){name, text, weight};
}

static struct brief share_of_rows(const struct adviser *adviser, double rows)
{
    return format_percent(rows / (double)adviser->census->tuples[TRAIT_ANY]);
}

/* The first read of each page is no fault of the buffers. */
static double rereading_cost(struct log_use use)
{
    return COST_LOG_READ * (double)(use.reads - use.pages);
}

static const char *beyond_buffers(struct pool *pool, struct log_use use)
{
    return use.reads == use.pages ? ""
                                  : pool_printf(pool, ", over %s pages that do not fit %u buffers",
                                                format_count((double)use.pages).text, SLRU_DEFAULT_BUFFERS);
}

static void consider_snapshot(struct adviser *adviser)
{
    const struct snapshot *snapshot = &adviser->dataset->snapshot;
    const struct log_use subtrans = adviser->census->subtrans;
    const double searched = (double)adviser->census->tuples[TRAIT_NEEDS_SEARCH];
    const size_t listed = snapshot_searched_xip(snapshot) + snapshot_searched_subxip(snapshot);

    if (snapshot->overflowed)
        consider(adviser, "subxid-overflow", COST_SUBTRANS * searched + rereading_cost(subtrans),
                 pool_printf(adviser->pool,
                             "the snapshot has overflowed, so %s of rows need pg_subtrans%s; end the "
                             "transaction that has over 64 subtransactions (savepoints, exception blocks)",
                             share_of_rows(adviser, searched).text, beyond_buffers(adviser->pool, subtrans)));
    consider(adviser, "wide-snapshot", (COST_SEARCH + COST_PER_LISTED_XID * (double)listed) * searched,
             pool_printf(adviser->pool,
                         "%s of rows are inside the snapshot's window and need a search of %zu running "
                         "XID%s; end the oldest transaction (XID %u), or use fewer writers",
                         share_of_rows(adviser, searched).text, listed, plural(listed), snapshot->xmin));
}

static void consider_dead_rows(struct adviser *adviser)
{
    const uint64_t *tuples = adviser->census->tuples;
    const double hidden = (double)(tuples[TRAIT_ABORTED] + tuples[TRAIT_DELETED]);
    const char *remedy = "run VACUUM";

    if (!xid_is_normal(adviser->dataset->horizon))
        remedy = "run VACUUM, once no old snapshot needs them";
    else if (tuples[TRAIT_HELD_BACK] > tuples[TRAIT_DEAD])
        remedy = pool_printf(adviser->pool,
                             "end the transaction or replication slot that holds the horizon at XID %u, then "
                             "run VACUUM",
                             adviser->dataset->horizon);
    consider(adviser, "dead-rows", COST_DEAD_ROW * hidden,
             pool_printf(adviser->pool, "%s of rows are deleted or rolled back; %s",
                         share_of_rows(adviser, hidden).text, remedy));
}

static void consider_lookups(struct adviser *adviser)
{
    const struct census *census = adviser->census;
    const double unhinted = (double)census->tuples[TRAIT_NEEDS_HINT];
    const double multis = (double)census->tuples[TRAIT_NEEDS_MEMBERS];

    consider(adviser, "unhinted", COST_FIRST_VISIT * unhinted + rereading_cost(census->clog),
             pool_printf(adviser->pool,
                         "%s of rows lack hint bits and need clog%s; one scan or VACUUM sets them",
                         share_of_rows(adviser, unhinted).text, beyond_buffers(adviser->pool, census->clog)));
    consider(adviser, "multixacts", COST_MEMBERS * multis,
             pool_printf(adviser->pool,
                         "%s of rows were updated while locked, so every scan reads their multixacts; run "
                         "VACUUM, and update fewer rows that foreign keys or FOR SHARE hold",
                         share_of_rows(adviser, multis).text));
}

static void consider_empty_pages(struct adviser *adviser)
{
    const double empty = (double)adviser->census->empty_pages;
    const double share = empty / (double)adviser->dataset->page_count;

    if (share > WORTH_NAMING)
        consider(adviser, "empty-pages", COST_EMPTY_PAGE * empty,
                 pool_printf(adviser->pool, "%s of pages hold no row; rewrite the table with VACUUM FULL",
                             format_percent(share).text));
}

struct advice inspect_advise(struct pool *pool, const struct dataset *dataset, const struct census *census)
{
    struct adviser adviser = {.pool = pool, .dataset = dataset, .census = census};
    struct advice *advice = &adviser.advice;

    if (dataset->page_count == 0)
        return (struct advice){.conclusion = "Nothing makes this table slow to scan: it has no pages."};
    consider_snapshot(&adviser);
    consider_lookups(&adviser);
    consider_dead_rows(&adviser);
    consider_empty_pages(&adviser);
    advice->conclusion = advice->count == 0 ? "Nothing about visibility makes this table slow to scan."
                                            : pool_printf(pool, "Slow to scan: %s.", advice->causes[0].text);
    return *advice;
}
