/* A run's tables: every kernel on the cases that stand alone, and a line or a cell for each point of a sweep.
 */
#include <math.h>

#include "report/contest.h"
#include "report/summary.h"

/* A run this small was probably filtered, by someone who wants to see each row. */
#define ALL_ROWS_SHOWN_MAX 120

static void add_median(struct table *table, const struct row *row, enum quantity quantity)
{
    table_add(table, row == NULL ? "" : format_number(row->median[quantity]).text);
}

static void add_speedup(struct table *table, const struct contest *contest, const struct row *row,
                        enum quantity time)
{
    if (row != NULL && row == contest->baseline)
        table_add(table, time == Q_TIME ? "baseline" : "");
    else
        table_add(table, format_ratio(speedup(contest->baseline, row, time)).text);
}

static void add_memory(struct table *table, const struct row *row)
{
    table_add(table, row != NULL && row->median[Q_BYTES] > 0 ? format_bytes(row->median[Q_BYTES]).text : "");
}

static void add_kernel(struct table *table, const struct contest *contest, const struct row *row)
{
    table_addf(table, "%s%s", row->kernel,
               kernel_is_ceiling(row->kernel) && contest->count > 1 ? " (ceiling)" : "");
}

static void add_threads(struct table *table, const struct contest *contest, bool shown)
{
    if (shown)
        table_addf(table, "%u%s", contest->threads, contest_has(contest, Q_OVERSUBSCRIBED) ? "!" : "");
    else
        table_add(table, "");
}

static bool is_threaded(const struct run_case *bench)
{
    return bench->contests[bench->contest_count - 1].threads > 1;
}

static void write_counters(struct document *doc, const struct contest *contest)
{
    struct table table =
        TABLE(doc, "<per operation", "cycles", "instructions", "branch misses", "cache misses");

    for (size_t i = 0; i < contest->count; i++) {
        add_kernel(&table, contest, &contest->rows[i]);
        for (enum quantity quantity = Q_CYCLES; quantity <= Q_CACHE_MISSES; quantity++)
            add_median(&table, &contest->rows[i], quantity);
    }
    table_write(&table);
}

static void write_lookups(struct document *doc, const struct contest *contest)
{
    const bool prepares = contest_has(contest, Q_PREPARE);
    struct table table = TABLE(doc, "<kernel", "ns", "M/s", "GB/s", prepares ? "<steady" : "<speed-up",
                               "<one scan", "prepare", "break-even", "memory");

    for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++) {
        const double lookups = break_even(contest->baseline, row);

        add_kernel(&table, contest, row);
        add_median(&table, row, Q_TIME);
        table_add(&table, contest->threads > 1 ? format_number(row->median[Q_RATE] / 1e6).text : "");
        table_add(&table, format_number(row->median[Q_BANDWIDTH] / 1e9).text);
        add_speedup(&table, contest, row, Q_TIME);
        add_speedup(&table, contest, prepares ? row : NULL, Q_ONE_SCAN);
        add_median(&table, prepares ? row : NULL, Q_PREPARE);
        table_add(&table, isinf(lookups) ? "never" : format_count(lookups).text);
        add_memory(&table, row);
    }
    table_write(&table);
}

static void write_contention(struct document *doc, const struct run_case *bench)
{
    struct table table = TABLE(doc, "threads", "<kernel", "ns", "M/s", "scans/s", "<speed-up", "p50", "p99",
                               "p99.9", "fair", "overlap");

    for (size_t i = 0; i < bench->contest_count; i++) {
        const struct contest *contest = &bench->contests[i];

        for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++) {
            add_threads(&table, contest, row == contest->rows);
            add_kernel(&table, contest, row);
            add_median(&table, row, Q_TIME);
            table_add(&table, format_number(row->median[Q_RATE] / 1e6).text);
            add_median(&table, row, Q_SCAN_RATE);
            add_speedup(&table, contest, row, Q_TIME);
            for (enum quantity quantity = Q_P50; quantity <= Q_P999; quantity++)
                add_median(&table, row, quantity);
            table_add(&table, format_percent(row->median[Q_FAIRNESS]).text);
            table_add(&table, format_percent(row->median[Q_OVERLAP]).text);
        }
    }
    table_write(&table);
}

static void write_case(struct document *doc, const struct run_case *bench, bool with_counters)
{
    const struct contest *last = &bench->contests[bench->contest_count - 1];

    document_heading(doc, 3, "%s%s%s", bench->title, bench->input[0] == '\0' ? "" : ": ", bench->input);
    if (contest_has(last, Q_P50) || (contest_has(last, Q_FAIRNESS) && !contest_has(last, Q_PREPARE))) {
        write_contention(doc, bench);
    } else {
        for (const struct contest *contest = bench->contests; contest <= last; contest++) {
            if (contest->threads > 1)
                document_paragraph(doc, "On %u threads:", contest->threads);
            write_lookups(doc, contest);
        }
    }
    if (with_counters && contest_has(bench->contests, Q_CYCLES))
        write_counters(doc, bench->contests);
    if (contest_has(last, Q_OVERSUBSCRIBED))
        document_paragraph(doc, "Oversubscribed (!): there were more threads than CPUs.");
}

/* Whether a line can sum the contest up. Ceilings alone, as in the machine suite, get a line each. */
static bool has_rivalry(const struct contest *contest)
{
    return contest_row(contest, "auto") != NULL || contest_standing(contest, Q_TIME).leader != NULL;
}

struct sweep_table {
    struct table table;
    bool threaded;
    bool prepares;
};

/* Sums the contest up, or if a row is given, shows just that. */
static void add_line(struct sweep_table *lines, const struct contest *contest, const struct row *only)
{
    struct table *table = &lines->table;
    const struct run_case *point = contest->of;
    const struct standing standing = contest_standing(contest, Q_TIME);
    const struct row *choice = contest_row(contest, "auto"), *named = only != NULL ? only : standing.leader;

    table_add(table, format_on_axis(point->x_name, point->x).text);
    table_add(table, point->y_name[0] == '\0' ? "" : format_on_axis(point->y_name, point->y).text);
    add_threads(table, contest, lines->threaded);
    add_median(table, only == NULL ? contest->baseline : NULL, Q_TIME);
    add_median(table, choice, Q_TIME);
    add_speedup(table, contest, choice, Q_TIME);
    add_speedup(table, contest, lines->prepares ? choice : NULL, Q_ONE_SCAN);
    table_add(table, standing_text(&table->doc->pool, standing));
    table_add(table, only == NULL ? "" : only->kernel);
    add_median(table, named, Q_TIME);
    table_add(table, named == NULL ? "" : format_number(named->median[Q_BANDWIDTH] / 1e9).text);
    add_memory(table, lines->prepares ? NULL : named); /* there is no room for both */
}

static void write_sweep(struct document *doc, const struct sweep *sweep)
{
    const struct run_case *first = sweep->points, *end = first + sweep->count;
    struct sweep_table lines = {0};

    for (const struct run_case *point = first; point < end; point++) {
        lines.threaded |= is_threaded(point);
        lines.prepares |= contest_has(point->contests, Q_PREPARE);
    }
    lines.table =
        TABLE(doc, axis_subject(&doc->pool, first->x_name), axis_subject(&doc->pool, first->y_name),
              "threads", "base ns", "auto ns", lines.prepares ? "<auto, steady" : "<auto's speed-up",
              "<auto, one scan", "<fastest", "<kernel", "ns", "GB/s", "memory");
    for (const struct run_case *point = first; point < end; point++) {
        for (const struct contest *contest = point->contests;
             contest < point->contests + point->contest_count; contest++) {
            if (has_rivalry(contest))
                add_line(&lines, contest, NULL);
            else
                for (size_t i = 0; i < contest->count; i++)
                    add_line(&lines, contest, &contest->rows[i]);
        }
    }
    document_heading(doc, 3, "Sweep %s, starting from: %s", sweep->title, first->input);
    table_write(&lines.table);
}

static void write_core_to_core(struct document *doc, const struct sweep *sweep)
{
    double *times = pool_array(&doc->pool, sweep->count, sizeof *times);
    struct table table = TABLE(doc, "pairs of CPUs", "least ns", "median ns", "most ns");

    for (size_t i = 0; i < sweep->count; i++)
        times[i] = sweep->points[i].contests->rows->median[Q_TIME];
    const struct sample_set sorted = sample_sorted(times, sweep->count);

    table_addf(&table, "%zu", sweep->count);
    for (int half = 0; half <= 2; half++)
        table_add(&table, format_number(sample_quantile(sorted, half / 2.0)).text);
    document_heading(doc, 3, "%s: one-way latency", sweep->title);
    table_write(&table);
}

static void write_models(struct document *doc, const struct run *run)
{
    struct table table =
        TABLE(doc, "<case", "<model", "server ns", "model ns", "<model's time over server's");
    const bool server_is_15 = starts_with(run_text(run, &doc->pool, "postgres.version"), "15");

    for (const struct row *row = run->rows; row < run->rows + run->row_count; row++) {
        const struct contest *contest = case_contest(row->of, row->threads);
        const struct row *server = contest_row(contest, "postgres");
        const bool as_15 = server_is_15 && contest_row(contest, "pg-model-15") != NULL;

        if (server == NULL || !same_text(row->kernel, as_15 ? "pg-model-15" : "pg-model"))
            continue;
        table_add(&table, contest_title(&doc->pool, contest));
        table_add(&table, row->kernel);
        add_median(&table, server, Q_TIME);
        add_median(&table, row, Q_TIME);
        table_add(&table, format_ratio(speedup(row, server, Q_TIME)).text);
    }
    if (table.count == table.columns)
        return;
    document_heading(doc, 2, "How far the models are from the server");
    document_paragraph(
        doc, "A model above 1x is slower than the server, and flatters what is measured against it.");
    table_write(&table);
}

static bool is_shown_whole(const struct run *run, const struct run_case *bench)
{
    return case_stands_alone(bench) || (run->row_count <= ALL_ROWS_SHOWN_MAX && has_rivalry(bench->contests));
}

void summary_tables(struct document *doc, const struct run *run)
{
    write_models(doc, run);
    for (const struct run_suite *suite = run->suites; suite < run->suites + run->suite_count; suite++) {
        document_heading(doc, 2, "Suite %s", suite->name);
        for (const struct run_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
            if (is_shown_whole(run, bench))
                write_case(doc, bench, run->row_count <= ALL_ROWS_SHOWN_MAX);
        for (const struct sweep *sweep = suite->sweeps; sweep < suite->sweeps + suite->sweep_count; sweep++) {
            if (sweep_is_core_to_core(sweep))
                write_core_to_core(doc, sweep);
            else if (sweep->count > 1 || !is_shown_whole(run, sweep->first))
                write_sweep(doc, sweep);
        }
    }
}

void summary_headlines(struct document *doc, const struct run *run)
{
    struct table table = TABLE(doc, "<case", "<baseline", "ns", "auto ns", "<steady", "<one scan");

    for (const struct run_case *bench = run->cases; bench < run->cases + run->case_count; bench++) {
        for (size_t i = 0; bench->headline && i < bench->contest_count; i++) {
            const struct contest *contest = &bench->contests[i];
            const struct row *row = contest_row(contest, "auto");

            if (row == NULL || contest->baseline == NULL || !contest_is_key(contest))
                continue;
            table_add(&table, contest_title(&doc->pool, contest));
            table_add(&table, contest->baseline->kernel);
            add_median(&table, contest->baseline, Q_TIME);
            add_median(&table, row, Q_TIME);
            add_speedup(&table, contest, row, Q_TIME);
            add_speedup(&table, contest, row, Q_ONE_SCAN);
        }
    }
    if (table.count == table.columns)
        return;
    document_heading(doc, 2, "Headline cases: auto's speed-up over the baseline, with 95%% intervals");
    table_write(&table);
}
