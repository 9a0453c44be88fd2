/* The figures of one run, apart from its maps. */
#include <math.h>
#include <stdlib.h>

#include "report/plot/figure.h"

#define BARS_MAX 40
#define OVERFLOW_KERNELS 3

static struct figure start(const struct run *run, const char *suite, enum figure_kind kind)
{
    return (struct figure){.kind = kind,
                           .run = run,
                           .suite = suite,
                           .caption = "",
                           .x.name = "",
                           .y = {"", .logarithmic = true}};
}

static struct figure start_speedups(const struct run *run, const char *suite)
{
    struct figure figure = start(run, suite, FIGURE_BARS);

    figure.x.logarithmic = true;
    figure_add_series(&figure, STEADY_STATE, STEADY_STATE);
    figure_add_series(&figure, ONE_SCAN, ONE_SCAN);
    return figure;
}

static void add_speedup(struct pool *pool, struct figure *figure, const char *label,
                        const struct row_group *group, const struct run_row *row, bool prepares)
{
    const double place = (double)figure->y.ticks.count;

    ticks_add(pool, &figure->y.ticks, place, label);
    series_add(pool, &figure->series[0], place, speedup(group->baseline, row, Q_TIME), "x");
    if (prepares)
        series_add(pool, &figure->series[1], place, speedup(group->baseline, row, Q_ONE_SCAN), "x");
}

static void add_ratios(struct figures *figures, const struct run *run)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start_speedups(run, "");
    struct name_list baselines = {0};
    bool headlines_only = false, all_servers = true, any_model = false;

    for (size_t i = 0; i < run->case_count; i++)
        headlines_only |= run->cases[i].headline;
    for (const struct run_case *bench = run->cases; bench < run->cases + run->case_count; bench++) {
        for (size_t i = 0; (bench->headline || !headlines_only) && i < bench->group_count; i++) {
            const struct row_group *group = &bench->groups[i];
            const struct run_row *row = group_role(group, ROLE_CHOICE);

            if (row == NULL || group->baseline == NULL || !group_is_key(group) ||
                figure.y.ticks.count == BARS_MAX)
                continue;
            add_speedup(pool, &figure, group_title(pool, group), group, row, true);
            all_servers &= group->baseline->role == ROLE_SERVER;
            any_model |= group->baseline->role == ROLE_MODEL;
            if (!name_list_has(&baselines, group->baseline->kernel))
                name_list_add(&baselines, group->baseline->kernel);
        }
    }
    const char *baseline = all_servers
                               ? pool_printf(pool, "PostgreSQL %s", run_text(run, pool, "postgres.version"))
                               : name_list_text(pool, &baselines, 3);

    figure.name = "ratios";
    figure.leading = true;
    figure.title = pool_printf(pool, "The library's own choice (auto) against %s", baseline);
    figure.subtitle = any_model ? "pg-model is a model of PostgreSQL, not the server"
                                : "Both sides were timed in one run, on one host";
    figure.x.name = pool_printf(pool, "speed-up over %s (95%% intervals)", baseline);
    figure.caption = "Outside the sql suite, speed-ups leave out SLRU locking and eviction, the commit-LSN "
                     "check, buffer dirtying and "
                     "WAL. Judge by the page cases.";
    figures_add(figures, &figure);
}

static int compare_times(const void *left, const void *right)
{
    return compare_doubles(&((const struct run_row *)left)->median[Q_TIME],
                           &((const struct run_row *)right)->median[Q_TIME]);
}

/* Every kernel of a group, fastest first: its speed-up, or its time if there is no baseline. */
static void add_kernels(struct figures *figures, const struct run *run, const struct row_group *group)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start_speedups(run, group->of->suite);
    struct run_row *rows = pool_array(pool, group->count, sizeof *rows);
    const bool timed = group->baseline == NULL || group->count == 1;

    for (size_t i = 0; i < group->count; i++)
        rows[i] = group->rows[i];
    qsort(rows, group->count, sizeof *rows, compare_times);
    for (size_t i = 0; i < min_u64(group->count, BARS_MAX); i++) {
        const char *label = kernel_label(pool, &rows[i], group->count);

        if (timed) {
            ticks_add(pool, &figure.y.ticks, (double)i, label);
            series_add(pool, figure.series, (double)i, row_estimate(&rows[i], Q_TIME), " ns");
        } else if (rows[i].kernel != group->baseline->kernel) {
            add_speedup(pool, &figure, label, group, &rows[i], group_has(group, Q_PREPARE));
        }
    }
    figure.name = group->of->title;
    figure.title = group_title(pool, group);
    figure.subtitle = group->of->input;
    figure.x.logarithmic = !timed;
    figure.x.name =
        timed ? TIME_AXIS
              : pool_printf(pool, "speed-up over %s, which takes %s ns (95%% intervals)",
                            group->baseline->kernel, format_number(group->baseline->median[Q_TIME]).text);
    figures_add(figures, &figure);
}

/* Adds an empty series for each kernel that there is room for, and says in the caption if some are left out.
 */
static void choose_series(struct pool *pool, struct figure *figure, struct axis_points points, size_t most)
{
    size_t offered;
    const struct run_row *kernels[SERIES_MAX];
    const size_t count = kernels_to_draw(points, kernels, most, &offered);

    for (size_t i = 0; i < count; i++)
        figure_add_kernel(figure, kernel_label(pool, kernels[i], offered), kernels[i])->dashed =
            kernels[i]->role == ROLE_CEILING && offered > 1;
    if (offered > count)
        figure->caption = pool_printf(pool,
                                      "%s Shows %zu of %zu kernels: the baseline, auto and the best of "
                                      "each design.",
                                      figure->caption, count, offered);
}

static void add_lines(struct pool *pool, struct figure *figure, struct axis_points points,
                      enum quantity quantity, size_t most)
{
    choose_series(pool, figure, points, most);
    for (size_t i = 0; i < figure->series_count; i++)
        series_follow(pool, &figure->series[i], points, figure->series[i].identity, quantity);
}

static void add_scaling(struct figures *figures, const struct run *run, const struct run_case *bench)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(run, bench->suite, FIGURE_LINES);
    const struct axis_points points = points_of_threads(pool, bench);
    const struct run_row *scaled = group_role(bench->groups, ROLE_CHOICE);

    scaled = scaled == NULL ? bench->groups->rows : scaled;
    figure.name = pool_printf(pool, "%s-threads", bench->title);
    figure.leading = bench->headline && group_has(bench->groups, Q_P50);
    figure.title = pool_printf(pool, "%s: throughput against threads", bench->title);
    figure.subtitle = bench->input;
    figure.x.name = "threads";
    figure.y.name = RATE_AXIS;
    add_lines(pool, &figure, points, Q_RATE, SERIES_MAX - 1);

    struct series *ideal =
        figure_add_series(&figure, pool_printf(pool, IDEAL " of %s", scaled->kernel), IDEAL);
    ideal->dashed = true;
    for (size_t i = 0; i < points.count; i++)
        series_add(
            pool, ideal, points.items[i].x,
            (struct estimate){scaled->median[Q_RATE] / 1e6 * points.items[i].x / scaled->threads, NAN, NAN},
            "");
    figures_add(figures, &figure);
}

static void add_latency(struct figures *figures, const struct run *run, const struct row_group *group)
{
    static const struct tick percentiles[] = {
        {2, "p50"}, {100, "p99"}, {1000, "p99.9"}}; /* at one in so many */
    struct pool *pool = &figures->pool;
    struct figure figure = start(run, group->of->suite, FIGURE_LINES);

    figure.name = pool_printf(pool, "%s-latency", group->of->title);
    figure.leading = group->of->headline;
    figure.title = pool_printf(pool, "%s: latency percentiles", group_title(pool, group));
    figure.subtitle = group->of->input;
    figure.caption =
        pool_printf(pool, "Sampled. Reading the clock costs %s ns.", run_text(run, pool, "clock.cost_ns"));
    figure.x.name = "percentile";
    figure.y.name = "latency (ns)";
    choose_series(pool, &figure, (struct axis_points){&(struct axis_point){0, group}, 1}, SERIES_MAX);
    for (size_t p = 0; p < COUNT_OF(percentiles); p++) {
        ticks_add(pool, &figure.x.ticks, percentiles[p].at, percentiles[p].label);
        for (struct series *series = figure.series; series < figure.series + figure.series_count; series++)
            series_add(pool, series, percentiles[p].at,
                       row_estimate(group_row(group, series->identity), (enum quantity)(Q_P50 + p)), "");
    }
    figures_add(figures, &figure);
}

static void mark_caches(struct pool *pool, struct figure *figure, const struct run *run)
{
    const json_t *caches = run_setting(run, "caches");

    for (size_t i = 0; i < min_u64(json_array_size(caches), SERIES_MAX); i++) {
        const json_t *cache = json_array_get(caches, i);
        const double size = json_number_value(json_object_get(cache, "size"));

        if (size >= 1 && !same_text(text_of(pool, json_object_get(cache, "type")), "Instruction"))
            ticks_add(pool, &figure->marks, size,
                      pool_printf(pool, "L%.0f %s", json_number_value(json_object_get(cache, "level")),
                                  format_bytes(size).text));
    }
}

/* Whether charging preparation to one scan would visibly move a line. */
static bool preparation_shows(struct axis_points points)
{
    for (const struct axis_point *point = points.items; point < points.items + points.count; point++)
        for (size_t i = 0; i < point->group->count; i++)
            if (point->group->rows[i].median[Q_ONE_SCAN] > 1.1 * point->group->rows[i].median[Q_TIME])
                return true;
    return false;
}

/* Both sweeps of sub-XIDs in one figure: a solid line for the overflowed snapshot, dashed for the listed. */
static void add_listed(struct pool *pool, struct figure *figure, struct axis_points listed,
                       enum quantity time)
{
    for (size_t i = 0, count = figure->series_count; i < count; i++) {
        const char *kernel = figure->series[i].identity;
        struct series *series =
            figure_add_kernel(figure, pool_printf(pool, "%s, listed", kernel), figure->series[i].kernel);

        figure->series[i].name = pool_printf(pool, "%s, overflowed", kernel);
        series->dashed = true;
        series_follow(pool, series, listed, kernel, time);
    }
}

static void add_sweep(struct figures *figures, const struct run *run, const struct run_suite *suite,
                      const struct run_sweep *sweep, enum quantity time)
{
    struct pool *pool = &figures->pool;
    const unsigned threads = case_main_group(sweep->points)->threads;
    const struct axis_points points = points_of_sweep(pool, sweep, threads);
    const bool overflows = same_text(sweep->first->sweep, "subtrans-overflow"), charged = time == Q_ONE_SCAN;
    const bool streams = group_has(sweep->points->groups, Q_BANDWIDTH);
    const struct run_sweep *listed = overflows ? suite_sweep(suite, "subtrans-listed") : NULL;
    struct figure figure = start(run, suite->name, FIGURE_LINES);

    if (same_text(sweep->first->sweep, "subtrans-listed") && suite_sweep(suite, "subtrans-overflow") != NULL)
        return;
    if (charged && !preparation_shows(points))
        return;
    figure.name = pool_printf(pool, "%s%s", sweep->title, charged ? "-one-scan" : "");
    figure.leading = overflows || (sweep_leads(sweep) && !charged);
    figure.title =
        overflows ? "The subtransaction cliff"
                  : pool_printf(pool, "%s%s: %s against %s", sweep->title, on_threads(pool, threads),
                                streams ? "bandwidth" : "time", axis_subject(pool, sweep->first->x_name));
    figure.subtitle = charged ? "One scan, with preparation charged; medians and 95% intervals"
                      : preparation_shows(points)
                          ? "Steady state, without preparation; medians and 95% intervals"
                          : "Medians and 95% intervals";
    figure.caption = pool_printf(pool, "The last point: %s.", sweep->points[sweep->count - 1].input);
    figure.x.name = sweep->first->x_name;
    figure.y.name = streams ? "bandwidth (GB/s)" : TIME_AXIS;
    add_lines(pool, &figure, points, streams ? Q_BANDWIDTH : time,
              listed == NULL ? SERIES_MAX : OVERFLOW_KERNELS);
    if (listed != NULL)
        add_listed(pool, &figure, points_of_sweep(pool, listed, threads), time);
    if (same_text(figure.x.name, WORKING_SET_AXIS))
        mark_caches(pool, &figure, run);
    figures_add(figures, &figure);
}

static void add_case(struct figures *figures, const struct run *run, const struct run_case *bench)
{
    const struct row_group *group = case_main_group(bench);

    if (bench->group_count > 1)
        add_scaling(figures, run, bench);
    if (group_has(group, Q_P50))
        add_latency(figures, run, group);
    add_kernels(figures, run, group);
}

void figures_of_run(struct figures *figures, const struct run *run)
{
    add_ratios(figures, run);
    for (const struct run_suite *suite = run->suites; suite < run->suites + run->suite_count; suite++) {
        for (const struct run_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
            if (case_stands_alone(bench))
                add_case(figures, run, bench);
        for (const struct run_sweep *sweep = suite->sweeps; sweep < suite->sweeps + suite->sweep_count;
             sweep++) {
            if (sweep->first->y_name[0] != '\0') {
                struct figure figure = start(run, suite->name, FIGURE_WINNERS);

                figures_of_map(figures, &figure, sweep);
            } else if (sweep->count > 1) {
                add_sweep(figures, run, suite, sweep, Q_TIME);
                add_sweep(figures, run, suite, sweep, Q_ONE_SCAN);
            } else if (!case_stands_alone(sweep->first)) {
                add_case(figures, run, sweep->first);
            }
        }
    }
}
