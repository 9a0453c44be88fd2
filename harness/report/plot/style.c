/* Gives each kernel and host one look for the whole report. The colours are colour-blind safe. */
#include "report/plot/figure.h"

static const struct look {
    const char *identity;
    const char *colour;
    int marker; /* gnuplot's point type */
} reserved[] = {
    {"auto", "#0072b2", 7},      {"postgres", "#000000", 5},    {"pg-model", "#d55e00", 5},
    {"reference", "#777777", 4}, {STEADY_STATE, "#334e68", 7},  {ONE_SCAN, "#9fb3c8", 6},
    {IDEAL, "#aaaaaa", 0},       {OTHER_KERNELS, "#bbbbbb", 0},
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

static struct look choose_look(const struct figures *figures, const char *identity, size_t *chosen)
{
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (same_text(reserved[i].identity, identity))
            return reserved[i];
    return (struct look){identity,
                         kernel_is_ceiling(identity) ? ceiling_colour : freest_colour(figures, identity),
                         markers[(*chosen)++ % COUNT_OF(markers)]};
}

static void apply_look(struct figures *figures, struct look look)
{
    for (struct figure *figure = figures->items; figure < figures->items + figures->count; figure++) {
        for (struct series *series = figure->series; series < figure->series + figure->series_count;
             series++) {
            if (same_text(series->identity, look.identity)) {
                series->colour = look.colour;
                series->marker = look.marker;
            }
        }
    }
}

void figures_style(struct figures *figures)
{
    size_t chosen = 0;

    for (size_t i = 0; i < figures->count; i++)
        for (size_t j = 0; j < figures->items[i].series_count; j++)
            if (figures->items[i].series[j].colour == NULL)
                apply_look(figures, choose_look(figures, figures->items[i].series[j].identity, &chosen));
}
