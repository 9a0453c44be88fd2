/* Gives each kernel and host one style for the whole report. The colours are colour-blind safe. */
#include "report/plot/figure.h"

struct series_style {
    const char *colour;
    int marker; /* gnuplot's point type */
    bool wide;
};

/* auto often runs under the kernel that it chose, so it is drawn wider and shows on both sides. */
static const struct series_style by_role[ROLE_COUNT] = {
    [ROLE_CHOICE] = {"#0072b2", 7, true},
    [ROLE_SERVER] = {"#000000", 5, false},
    [ROLE_MODEL] = {"#d55e00", 5, false},
    [ROLE_REFERENCE] = {"#777777", 4, false},
};
static const struct {
    const char *identity;
    struct series_style style;
} by_identity[] = {
    {STEADY_STATE, {"#334e68", 7, false}},
    {ONE_SCAN, {"#9fb3c8", 6, false}},
    {IDEAL, {"#aaaaaa", 0, false}},
    {OTHER_KERNELS, {"#bbbbbb", 0, false}},
};
static const char ceiling_colour[] = "#555555";
static const char *const palette[SERIES_MAX] = {"#009e73", "#e69f00", "#cc79a7", "#56b4e9",
                                                "#332288", "#999933", "#882255", "#994f00"};
static const int markers[] = {9, 13, 11, 6, 8, 12, 10, 4};

static bool shows(const struct figure *figure, const char *identity)
{
    for (size_t i = 0; i < figure->series_count; i++)
        if (same_text(figure->series[i].identity, identity))
            return true;
    return false;
}

/* There are more kernels than safe colours, so take the one that this kernel meets least in its figures. */
static const char *freest_colour(const struct figures *figures, const char *identity)
{
    size_t clashes[SERIES_MAX] = {0}, best = 0;

    for (const struct figure *figure = figures->items; figure < figures->items + figures->count; figure++) {
        /* A map has no markers to fall back on. */
        const size_t weight = !shows(figure, identity)         ? 0
                              : figure->kind == FIGURE_WINNERS ? figures->count
                                                               : 1;

        for (size_t i = 0; i < figure->series_count; i++)
            for (size_t colour = 0; colour < SERIES_MAX; colour++)
                clashes[colour] += figure->series[i].colour == palette[colour] ? weight : 0;
    }
    for (size_t colour = 1; colour < SERIES_MAX; colour++)
        if (clashes[colour] < clashes[best])
            best = colour;
    return palette[best];
}

static struct series_style choose_style(const struct figures *figures, const struct series *series,
                                        size_t *chosen)
{
    const struct run_row *kernel = series->kernel;

    if (kernel != NULL && kernel->default_build && by_role[kernel->role].colour != NULL)
        return by_role[kernel->role];
    for (size_t i = 0; i < COUNT_OF(by_identity); i++)
        if (same_text(by_identity[i].identity, series->identity))
            return by_identity[i].style;
    const bool ceiling = kernel != NULL && kernel->role == ROLE_CEILING;

    return (struct series_style){ceiling ? ceiling_colour : freest_colour(figures, series->identity),
                                 markers[(*chosen)++ % COUNT_OF(markers)], false};
}

static void apply_style(struct figures *figures, const char *identity, struct series_style style)
{
    for (struct figure *figure = figures->items; figure < figures->items + figures->count; figure++) {
        for (struct series *series = figure->series; series < figure->series + figure->series_count;
             series++) {
            if (same_text(series->identity, identity)) {
                series->colour = style.colour;
                series->marker = style.marker;
                series->wide = style.wide;
            }
        }
    }
}

void figures_style(struct figures *figures)
{
    size_t chosen = 0;

    for (size_t i = 0; i < figures->count; i++) {
        for (size_t j = 0; j < figures->items[i].series_count; j++) {
            const struct series *series = &figures->items[i].series[j];

            if (series->colour == NULL)
                apply_style(figures, series->identity, choose_style(figures, series, &chosen));
        }
    }
}
