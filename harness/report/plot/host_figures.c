/* Figures that set runs side by side. The first run decides which cases there are. */
#include "report/plot/figure.h"

static struct figure start(enum figure_kind kind, const char *suite)
{
    return (struct figure){
        .kind = kind, .suite = suite, .caption = "", .x.name = "", .y = {"", .logarithmic = true}};
}

static void add_suite_means(struct figures *figures, const struct comparisons *all, const char *suite)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(FIGURE_BARS, suite);
    struct series *steady = figure_add_series(&figure, STEADY_STATE, STEADY_STATE);
    struct series *one_scan = figure_add_series(&figure, ONE_SCAN, ONE_SCAN);

    for (const struct comparison *comparison = all->items; comparison < all->items + all->count;
         comparison++) {
        for (size_t i = 0; i < comparison->mean_count; i++) {
            const struct mean_ratio *mean = &comparison->means[i].auto_only;
            const double place = (double)figure.y.ticks.count;

            if (!same_text(comparison->means[i].suite, suite) || mean->rows == 0)
                continue;
            ticks_add(pool, &figure.y.ticks, place, comparison->other->title);
            series_add(pool, steady, place, mean->ratio, "x");
            if (mean->one_scan.value != mean->ratio.value)
                series_add(pool, one_scan, place, mean->one_scan, "x");
        }
    }
    figure.name = pool_printf(pool, "hosts-%s", suite);
    figure.leading = same_text(suite, all->items->base->suites->name);
    figure.title = pool_printf(pool, "Suite %s: auto on each host", suite);
    figure.subtitle = "Geometric mean over shared rows, with 95% intervals; below 1x is faster";
    figure.x = (struct axis){pool_printf(pool, "time over that on %s", all->items->base->title),
                             .logarithmic = true};
    figures_add(figures, &figure);
}

/* Another run's counterpart of a row of the first, if it did the same work. */
static const struct run_row *counterpart(const struct run_set *set, const struct run *run,
                                         const struct run_row *row)
{
    const struct run_row *match = row == NULL ? NULL : run_row(run, row->name);

    return match != NULL && same_work(set->runs, row->of, run, match->of) ? match : NULL;
}

static void add_case_times(struct figures *figures, const struct run_set *set, const struct row_group *group)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(FIGURE_BARS, group->of->suite);
    const struct run_row *choice = group_role(group, ROLE_CHOICE), *model = group_role(group, ROLE_MODEL);

    if (choice == NULL)
        return;
    const bool prepares = choice->median[Q_PREPARE] > 0;

    figure_add_kernel(&figure, prepares ? "auto, " STEADY_STATE : "auto", choice);
    figure_add_series(&figure, "auto, " ONE_SCAN, ONE_SCAN);
    if (model != NULL)
        figure_add_kernel(&figure, model->kernel, model);
    for (const struct run *run = set->runs; run < set->runs + set->count; run++) {
        const struct run_row *row = counterpart(set, run, choice);
        const double place = (double)figure.y.ticks.count;

        if (row == NULL)
            continue;
        ticks_add(pool, &figure.y.ticks, place, run->title);
        series_add(pool, &figure.series[0], place, row_estimate(row, Q_TIME), " ns");
        series_add(pool, &figure.series[1], place, row_estimate(prepares ? row : NULL, Q_ONE_SCAN), " ns");
        series_add(pool, &figure.series[2], place, row_estimate(counterpart(set, run, model), Q_TIME), " ns");
    }
    figure.name = pool_printf(pool, "hosts-%s", group->of->title);
    figure.leading = group->of == set->runs->cases;
    figure.title = pool_printf(pool, "%s: hosts side by side", group_title(pool, group));
    figure.subtitle = group->of->input;
    figure.x.name = TIME_AXIS ", with 95% intervals; shorter is faster";
    if (figure.y.ticks.count > 1)
        figures_add(figures, &figure);
}

/* A sweep's x says what the work was, so hosts may differ in their points but not in their workload. */
static struct axis_points host_sweep(struct pool *pool, const struct run_set *set, const struct run *run,
                                     const struct run_sweep *wanted)
{
    const bool same_workload =
        same_text(run_text(run, pool, "workload"), run_text(set->runs, pool, "workload"));

    for (const struct run_suite *suite = run->suites; suite < run->suites + run->suite_count; suite++) {
        const struct run_sweep *sweep = suite_sweep(suite, wanted->first->sweep);

        if (same_workload && sweep != NULL && same_text(sweep->title, wanted->title))
            return points_of_sweep(pool, sweep, wanted->points->groups->threads);
    }
    return (struct axis_points){0};
}

/* A line for each host, in as many figures as it takes to keep the legends short. */
static void add_host_lines(struct figures *figures, const struct run_set *set, const struct figure *pattern,
                           const struct axis_points *points, const char *kernel, enum quantity quantity)
{
    for (size_t first = 0; first < set->count; first += SERIES_MAX) {
        struct figure figure = *pattern;

        for (size_t i = first; i < min_u64(first + SERIES_MAX, set->count); i++) {
            const char *identity = pool_printf(&figures->pool, "host %zu", i);

            series_follow(&figures->pool, figure_add_series(&figure, set->runs[i].title, identity), points[i],
                          kernel, quantity);
        }
        figures_add(figures, &figure);
    }
}

static void add_host_scaling(struct figures *figures, const struct run_set *set, const struct run_case *bench)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(FIGURE_LINES, bench->suite);
    struct axis_points *points = pool_array(pool, set->count, sizeof *points);
    const struct run_row *choice = group_role(bench->groups, ROLE_CHOICE);

    if (choice == NULL)
        return;
    for (size_t i = 0; i < set->count; i++) {
        const struct run_row *row = counterpart(set, &set->runs[i], choice);

        if (row != NULL)
            points[i] = points_of_threads(pool, row->of);
    }
    figure.name = pool_printf(pool, "hosts-%s-threads", bench->title);
    figure.leading = group_has(bench->groups, Q_P50);
    figure.title = pool_printf(pool, "%s: auto's throughput on each host", bench->title);
    figure.subtitle = bench->input;
    figure.x.name = "threads";
    figure.y.name = RATE_AXIS;
    add_host_lines(figures, set, &figure, points, choice->kernel, Q_RATE);
}

static void add_host_sweep(struct figures *figures, const struct run_set *set, const struct run_sweep *sweep)
{
    struct pool *pool = &figures->pool;
    struct figure figure = start(FIGURE_LINES, sweep->first->suite);
    struct axis_points *points = pool_array(pool, set->count, sizeof *points);
    const struct row_group *group = sweep->points->groups;
    const struct run_row *choice = group_role(group, ROLE_CHOICE);
    const char *kernel = (choice != NULL ? choice : group->rows)->kernel;

    for (size_t i = 0; i < set->count; i++)
        points[i] = host_sweep(pool, set, &set->runs[i], sweep);
    figure.name = pool_printf(pool, "hosts-%s", sweep->title);
    figure.leading = true;
    figure.title =
        pool_printf(pool, "%s%s: %s on each host", sweep->title, on_threads(pool, group->threads), kernel);
    figure.subtitle = "Steady state; medians and 95% intervals";
    figure.x.name = sweep->first->x_name;
    figure.y.name = TIME_AXIS;
    add_host_lines(figures, set, &figure, points, kernel, Q_TIME);
}

void figures_of_hosts(struct figures *figures, const struct run_set *set,
                      const struct comparisons *comparisons)
{
    const struct run *base = set->runs;

    for (const struct run_suite *suite = base->suites; suite < base->suites + base->suite_count; suite++) {
        add_suite_means(figures, comparisons, suite->name);
        for (const struct run_case *bench = suite->cases; bench < suite->cases + suite->case_count; bench++) {
            if (case_stands_alone(bench))
                add_case_times(figures, set, bench->groups);
            if (bench->headline && bench->group_count > 1)
                add_host_scaling(figures, set, bench);
        }
        for (const struct run_sweep *sweep = suite->sweeps; sweep < suite->sweeps + suite->sweep_count;
             sweep++)
            if (sweep_leads(sweep) && sweep->count > 1 && sweep->first->y_name[0] == '\0')
                add_host_sweep(figures, set, sweep);
    }
}
