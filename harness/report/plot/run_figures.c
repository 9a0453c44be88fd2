/* The figures of one run, apart from its maps. */
#include <math.h>
#include <stdlib.h>

#include "report/plot/figure.h"

#define BARS_MAX 40
#define CLIFF_KERNELS 3

static struct figure start(const struct run *run, const char *suite, enum figure_kind kind)
{
    return (struct figure){.kind = kind,
                           .run = run,
                           .suite = suite,
                           .caption = "",
                           .x.name = "",
                           .y = {"", .logarithmic = true}};
}

static const char *kernel_label(struct pool *pool, const char *kernel, size_t rivals)
{
    return kernel_is_ceiling(kernel) && rivals > 1 ? pool_printf(pool, "%s (ceiling)", kernel) : kernel;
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
                        const struct contest *contest, const struct row *row, bool prepares)
{
    const double place = (double)figure->y.ticks.count;

    ticks_add(pool, &figure->y.ticks, place, label);
    series_add(pool, &figure->series[0], place, speedup(contest->baseline, row, Q_TIME), "x");
    if (prepares)
        series_add(pool, &figure->series[1], place, speedup(contest->baseline, row, Q_ONE_SCAN), "x");
}

static void add_ratios(struct figures *figures, const struct run *run)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start_speedups(run, "");
    struct name_list baselines = {0};
    bool headlines_only = false;

    for (size_t i = 0; i < run->case_count; i++)
        headlines_only |= run->cases[i].headline;
    for (const struct run_case *bench = run->cases; bench < run->cases + run->case_count; bench++) {
        for (size_t i = 0; (bench->headline || !headlines_only) && i < bench->contest_count; i++) {
            const struct contest *contest = &bench->contests[i];
            const struct row *row = contest_row(contest, "auto");

            if (row == NULL || contest->baseline == NULL || !contest_is_key(contest) ||
                figure.y.ticks.count == BARS_MAX)
                continue;
            add_speedup(pool, &figure, contest_title(pool, contest), contest, row, true);
            if (!name_list_has(&baselines, contest->baseline->kernel))
                name_list_add(&baselines, contest->baseline->kernel);
        }
    }
    const bool real = baselines.count == 1 && name_list_has(&baselines, "postgres");
    const char *baseline = real ? pool_printf(pool, "PostgreSQL %s", run_text(run, pool, "postgres.version"))
                                : name_list_text(pool, &baselines, 3);

    figure.name = "ratios";
    figure.leading = true;
    figure.title = pool_printf(pool, "The library's own choice (auto) against %s", baseline);
    figure.subtitle = name_list_has(&baselines, "pg-model")
                          ? "pg-model is a model of PostgreSQL, not the server"
                          : "Both sides were timed in one run, on one host";
    figure.x.name = pool_printf(pool, "speed-up over %s (95%% intervals)", baseline);
    figure.caption =
        "Speed-ups leave out SLRU locking and eviction, the commit-LSN check, buffer dirtying and "
        "WAL. Judge by the page cases.";
    figures_add(figures, &figure);
}

static int compare_times(const void *left, const void *right)
{
    return compare_doubles(&((const struct row *)left)->median[Q_TIME],
                           &((const struct row *)right)->median[Q_TIME]);
}

/* Every kernel of a contest, fastest first: its speed-up, or its time if there is no baseline. */
static void add_rivals(struct figures *figures, const struct run *run, const struct contest *contest)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start_speedups(run, contest->of->suite);
    struct row *rows = pool_array(pool, contest->count, sizeof *rows);
    const bool timed = contest->baseline == NULL || contest->count == 1;

    for (size_t i = 0; i < contest->count; i++)
        rows[i] = contest->rows[i];
    qsort(rows, contest->count, sizeof *rows, compare_times);
    for (size_t i = 0; i < min_u64(contest->count, BARS_MAX); i++) {
        const char *label = kernel_label(pool, rows[i].kernel, contest->count);

        if (timed) {
            ticks_add(pool, &figure.y.ticks, (double)i, label);
            series_add(pool, figure.series, (double)i, row_estimate(&rows[i], Q_TIME), " ns");
        } else if (rows[i].kernel != contest->baseline->kernel) {
            add_speedup(pool, &figure, label, contest, &rows[i], contest_has(contest, Q_PREPARE));
        }
    }
    figure.name = contest->of->title;
    figure.title = contest_title(pool, contest);
    figure.subtitle = contest->of->input;
    figure.x.logarithmic = !timed;
    figure.x.name =
        timed ? TIME_AXIS
              : pool_printf(pool, "speed-up over %s, which takes %s ns (95%% intervals)",
                            contest->baseline->kernel, format_number(contest->baseline->median[Q_TIME]).text);
    figures_add(figures, &figure);
}

/* Adds an empty series for each kernel that there is room for, and owns up to the rest. */
static void choose_series(struct pool *pool, struct figure *figure, struct course course, size_t most)
{
    size_t offered;
    const struct name_list kernels = course_kernels(course, most, &offered);

    for (size_t i = 0; i < kernels.count; i++)
        figure_add_series(figure, kernel_label(pool, kernels.names[i], offered), kernels.names[i])->dashed =
            kernel_is_ceiling(kernels.names[i]) && offered > 1;
    if (offered > kernels.count)
        figure->caption = pool_printf(pool,
                                      "%s Shows %zu of %zu kernels: the baseline, auto and the best of "
                                      "each design.",
                                      figure->caption, kernels.count, offered);
}

static void add_lines(struct pool *pool, struct figure *figure, struct course course, enum quantity quantity,
                      size_t most)
{
    choose_series(pool, figure, course, most);
    for (size_t i = 0; i < figure->series_count; i++)
        series_follow(pool, &figure->series[i], course, figure->series[i].identity, quantity);
}

static void add_scaling(struct figures *figures, const struct run *run, const struct run_case *bench)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(run, bench->suite, FIGURE_LINES);
    const struct course course = course_of_threads(pool, bench);
    const struct row *model = contest_row(bench->contests, "auto");

    model = model == NULL ? bench->contests->rows : model;
    figure.name = pool_printf(pool, "%s-threads", bench->title);
    figure.leading = bench->headline && contest_has(bench->contests, Q_P50);
    figure.title = pool_printf(pool, "%s: throughput against threads", bench->title);
    figure.subtitle = bench->input;
    figure.x.name = "threads";
    figure.y.name = RATE_AXIS;
    add_lines(pool, &figure, course, Q_RATE, SERIES_MAX - 1);

    struct series *ideal =
        figure_add_series(&figure, pool_printf(pool, IDEAL " of %s", model->kernel), IDEAL);
    ideal->dashed = true;
    for (size_t i = 0; i < course.count; i++)
        series_add(
            pool, ideal, course.stops[i].x,
            (struct estimate){model->median[Q_RATE] / 1e6 * course.stops[i].x / model->threads, NAN, NAN},
            "");
    figures_add(figures, &figure);
}

static void add_latency(struct figures *figures, const struct run *run, const struct contest *contest)
{
    static const struct tick percentiles[] = {
        {2, "p50"}, {100, "p99"}, {1000, "p99.9"}}; /* at one in so many */
    struct pool *pool = &figures->pool;
    struct figure figure = start(run, contest->of->suite, FIGURE_LINES);

    figure.name = pool_printf(pool, "%s-latency", contest->of->title);
    figure.leading = contest->of->headline;
    figure.title = pool_printf(pool, "%s: latency percentiles", contest_title(pool, contest));
    figure.subtitle = contest->of->input;
    figure.caption =
        pool_printf(pool, "Sampled. Reading the clock costs %s ns.", run_text(run, pool, "clock.cost_ns"));
    figure.x.name = "percentile";
    figure.y.name = "latency (ns)";
    choose_series(pool, &figure, (struct course){&(struct stop){0, contest}, 1}, SERIES_MAX);
    for (size_t p = 0; p < COUNT_OF(percentiles); p++) {
        ticks_add(pool, &figure.x.ticks, percentiles[p].at, percentiles[p].label);
        for (struct series *series = figure.series; series < figure.series + figure.series_count; series++)
            series_add(pool, series, percentiles[p].at,
                       row_estimate(contest_row(contest, series->identity), (enum quantity)(Q_P50 + p)), "");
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
static bool preparation_shows(struct course course)
{
    for (const struct stop *stop = course.stops; stop < course.stops + course.count; stop++)
        for (size_t i = 0; i < stop->contest->count; i++)
            if (stop->contest->rows[i].median[Q_ONE_SCAN] > 1.1 * stop->contest->rows[i].median[Q_TIME])
                return true;
    return false;
}

/* Both sweeps of sub-XIDs in one figure: a solid line for the overflowed snapshot, dashed for the listed. */
static void add_listed(struct pool *pool, struct figure *figure, struct course listed, enum quantity time)
{
    for (size_t i = 0, count = figure->series_count; i < count; i++) {
        const char *kernel = figure->series[i].identity;
        struct series *series = figure_add_series(figure, pool_printf(pool, "%s, listed", kernel), kernel);

        figure->series[i].name = pool_printf(pool, "%s, overflowed", kernel);
        series->dashed = true;
        series_follow(pool, series, listed, kernel, time);
    }
}

static void add_sweep(struct figures *figures, const struct run *run, const struct run_suite *suite,
                      const struct sweep *sweep, enum quantity time)
{
    struct pool *pool = &figures->pool;
    const unsigned threads = case_main_contest(sweep->points)->threads;
    const struct course course = course_of_sweep(pool, sweep, threads);
    const bool cliff = same_text(sweep->first->sweep, "subtrans-overflow"), charged = time == Q_ONE_SCAN;
    const bool streams = contest_has(sweep->points->contests, Q_BANDWIDTH);
    const struct sweep *listed = cliff ? suite_sweep(suite, "subtrans-listed") : NULL;
    struct figure figure = start(run, suite->name, FIGURE_LINES);

    if (same_text(sweep->first->sweep, "subtrans-listed") && suite_sweep(suite, "subtrans-overflow") != NULL)
        return;
    if (charged && !preparation_shows(course))
        return;
    figure.name = pool_printf(pool, "%s%s", sweep->title, charged ? "-one-scan" : "");
    figure.leading = cliff || (sweep_leads(sweep) && !charged);
    figure.title =
        cliff ? "The subtransaction cliff"
              : pool_printf(pool, "%s%s: %s against %s", sweep->title, on_threads(pool, threads),
                            streams ? "bandwidth" : "time", axis_subject(pool, sweep->first->x_name));
    figure.subtitle = charged ? "One scan, with preparation charged; medians and 95% intervals"
                      : preparation_shows(course)
                          ? "Steady state, without preparation; medians and 95% intervals"
                          : "Medians and 95% intervals";
    figure.caption = pool_printf(pool, "The last point: %s.", sweep->points[sweep->count - 1].input);
    figure.x.name = sweep->first->x_name;
    figure.y.name = streams ? "bandwidth (GB/s)" : TIME_AXIS;
    add_lines(pool, &figure, course, streams ? Q_BANDWIDTH : time,
              listed == NULL ? SERIES_MAX : CLIFF_KERNELS);
    if (listed != NULL)
        add_listed(pool, &figure, course_of_sweep(pool, listed, threads), time);
    if (same_text(figure.x.name, WORKING_SET_AXIS))
        mark_caches(pool, &figure, run);
    figures_add(figures, &figure);
}

static void add_case(struct figures *figures, const struct run *run, const struct run_case *bench)
{
    const struct contest *contest = case_main_contest(bench);

    if (bench->contest_count > 1)
        add_scaling(figures, run, bench);
    if (contest_has(contest, Q_P50))
        add_latency(figures, run, contest);
    add_rivals(figures, run, contest);
}

void figures_of_run(struct figures *figures, const struct run *run)
{
    add_ratios(figures, run);
    for (const struct run_suite *suite = run->suites; suite < run->suites + run->suite_count; suite++) {
        for (const struct run_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++)
            if (case_stands_alone(bench))
                add_case(figures, run, bench);
        for (const struct sweep *sweep = suite->sweeps; sweep < suite->sweeps + suite->sweep_count; sweep++) {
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
