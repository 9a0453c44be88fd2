/* Building a figure: its name, its points and its axes. */
#include "report/plot/figure.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define FILE_NAME_MAX 80
#define X_TICKS_MAX 10

/* Lower-case letters, digits and dashes, which are safe in a script, a URL and a command line. */
static const char *file_name(struct figures *figures, const char *wanted)
{
    char *stem = pool_printf(&figures->pool, "%s%.*s", figures->prefix, FILE_NAME_MAX, wanted);
    const char *name = stem;

    for (char *c = stem; *c != '\0'; c++)
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789", *c) == NULL)
            *c = c == stem ? 'x' : '-';
    if (json_object_get(figures->names, name) != NULL)
        name = pool_printf(&figures->pool, "%s.%zu", stem, figures->count);
    json_object_set_new(figures->names, name, json_true());
    return name;
}

struct series *figure_add_series(struct figure *figure, const char *name, const char *identity)
{
    assert(figure->series_count < SERIES_MAX);
    struct series *series = &figure->series[figure->series_count++];

    *series = (struct series){.name = name, .identity = identity};
    return series;
}

struct series *figure_add_kernel(struct figure *figure, const char *name, const struct run_row *kernel)
{
    struct series *series = figure_add_series(figure, name, kernel->kernel);

    series->kernel = kernel;
    return series;
}

void series_add(struct pool *pool, struct series *series, double x, struct estimate y, const char *unit)
{
    if (y.value > 0)
        *POOL_APPEND(pool, series->points, series->count) =
            (struct figure_point){x, y.value, fmin(y.low, y.value), fmax(y.high, y.value),
                                  pool_printf(pool, "%s%s", format_number(y.value).text, unit)};
}

void ticks_add(struct pool *pool, struct ticks *ticks, double at, const char *label)
{
    *POOL_APPEND(pool, ticks->items, ticks->count) = (struct tick){at, pool_printf(pool, "%s", label)};
}

/* The numbers 1, 2, 5, 10, 20 and so on, of which the 0th is 1. */
static double round_number(int place)
{
    const int decade = (int)floor(place / 3.0);

    return (const double[]){1, 2, 5}[place - 3 * decade] * pow(10, decade);
}

/* The place of the greatest round number that is at most value. */
static int round_place(double value)
{
    int place = 3 * (int)floor(log10(value)) + 3;

    while (round_number(place) > value)
        place--;
    return place;
}

static void fit_logarithmic(struct pool *pool, struct axis *axis, double least, double most, const char *unit)
{
    const int first = round_place(least), last = round_place(most) + 1;
    const int step = last - first <= 10 ? 1 : 3 * ((last - first) / 27 + 1);

    axis->least = round_number(first);
    axis->most = round_number(last);
    for (int place = first; place <= last; place++)
        if (place % step == 0)
            ticks_add(pool, &axis->ticks, round_number(place),
                      pool_printf(pool, "%s%s", format_count(round_number(place)).text, unit));
}

static void fit_linear(struct pool *pool, struct axis *axis, double most)
{
    const double step = round_number(round_place(most / 3.5));

    axis->most = most;
    for (int i = 0; i * step <= most; i++)
        ticks_add(pool, &axis->ticks, i * step, format_count(i * step).text);
}

/* A very wide interval runs off the figure instead of squashing everything else. */
static void fit_values(struct pool *pool, struct figure *figure)
{
    const bool bars = figure->kind == FIGURE_BARS;
    struct axis *axis = bars ? &figure->x : &figure->y;
    double least = INFINITY, most = 0;

    for (const struct series *series = figure->series; series < figure->series + figure->series_count;
         series++) {
        for (const struct figure_point *point = series->points; point < series->points + series->count;
             point++) {
            least = fmin(least, fmax(point->low, point->y / 2));
            most = fmax(most, fmin(point->high, point->y * 2));
        }
    }
    if (!axis->logarithmic) {
        fit_linear(pool, axis, most * 1.04);
    } else if (bars) {
        fit_logarithmic(pool, axis, fmin(least, 1), fmax(most, 1), "x");
    } else {
        fit_logarithmic(pool, axis, least, most, "");
    }
}

static double along(const struct axis *axis, double x)
{
    return axis->logarithmic ? log(x > 0 ? x : axis->zero_at) : x;
}

/* The ticks are values that were measured, as many as there is room for. */
static void fit_places(struct pool *pool, struct figure *figure)
{
    struct axis *axis = &figure->x;
    double *places = NULL;
    size_t count = 0;

    for (const struct series *series = figure->series; series < figure->series + figure->series_count;
         series++)
        for (size_t i = 0; i < series->count; i++)
            *POOL_APPEND(pool, places, count) = series->points[i].x;
    if (count == 0)
        return;
    sample_sorted(places, count);
    axis->logarithmic = !axis_is_percent(axis->name);
    axis->zero_at = 1;
    for (size_t i = count; i-- > 0 && places[i] > 0;)
        axis->zero_at = places[i] / 4;

    const double first = along(axis, places[0]), last = along(axis, places[count - 1]);
    const double span = last > first ? last - first : 1;
    const bool has_ticks = axis->ticks.count > 0;
    double previous = -INFINITY;

    axis->least = axis->logarithmic ? exp(first - span / 30) : first - span / 30;
    axis->most = axis->logarithmic ? exp(last + span / 30) : last + span / 30;
    for (size_t i = 0; i < count && !has_ticks; i++) {
        const double at = along(axis, places[i]);

        if (at - previous >= span / X_TICKS_MAX * 0.8 &&
            (at == last || last - at >= span / X_TICKS_MAX * 0.8)) {
            ticks_add(pool, &axis->ticks, places[i], format_on_axis(axis->name, places[i]).text);
            previous = at;
        }
    }
}

void figures_add(struct figures *figures, const struct figure *figure)
{
    struct figure kept = *figure;

    kept.series_count = 0;
    for (size_t i = 0; i < figure->series_count; i++)
        if (figure->series[i].count > 0)
            kept.series[kept.series_count++] = figure->series[i];
    if (kept.series_count == 0 || figures->count > FIGURES_MAX || (figures->leading_only && !figure->leading))
        return;
    kept.name = file_name(figures, figure->name);
    if (kept.kind == FIGURE_LINES || kept.kind == FIGURE_BARS)
        fit_values(&figures->pool, &kept);
    if (kept.kind == FIGURE_LINES)
        fit_places(&figures->pool, &kept);
    *POOL_APPEND(&figures->pool, figures->items, figures->count) = kept;
}
