/* What a figure shows, apart from how gnuplot draws it. */
#pragma once

#include "common/embedded.h"
#include "report/comparison.h"
#include "report/row_group.h"

#define SERIES_MAX 8
#define FIGURES_MAX 2000

/* The templates of scripts/gnuplot, and the page's style sheet. */
extern const struct embedded_file plot_assets[];

/* Each has a template of its name in scripts/gnuplot. */
enum figure_kind {
    FIGURE_LINES,
    FIGURE_BARS,    /* a point's x is its category's number, and its y the bar's length */
    FIGURE_WINNERS, /* a series for each winner; x and y number the cell, and low is 1 if it won clearly */
    FIGURE_HEAT,    /* x and y number the cell, and low is its value */
};

struct figure_point {
    double x;
    double y;
    double low;
    double high;
    const char *label; /* a formatted number, never a user's text */
};

struct series {
    const char *name;
    const char *identity;         /* the kernel or host, which keeps its style in every figure */
    const struct run_row *kernel; /* any row of it; NULL if the series is not a kernel's */
    bool dashed;
    const char *colour; /* these three are set by figures_style() */
    bool wide;
    int marker;
    struct figure_point *points;
    size_t count;
};

struct tick {
    double at;
    const char *label;
};

struct ticks {
    struct tick *items;
    size_t count;
};

struct axis {
    const char *name;
    bool logarithmic;
    double least;
    double most;
    double zero_at; /* where a logarithmic axis draws 0 */
    struct ticks ticks;
};

struct figure {
    enum figure_kind kind;
    const struct run *run; /* NULL if it sets several side by side */
    const char *suite;
    bool leading;     /* shown at once, and drawn however many runs there are */
    const char *name; /* of its files */
    const char *title;
    const char *subtitle;
    const char *caption;
    struct axis x;
    struct axis y;
    struct series series[SERIES_MAX];
    size_t series_count;
    struct ticks marks; /* labelled lines across the x axis */
};

struct figures {
    struct pool pool;
    struct figure *items;
    size_t count;
    json_t *names;      /* those taken */
    const char *prefix; /* for the names of figures yet to be added */
    bool leading_only;
};

/* Identities with a fixed style. */
#define STEADY_STATE "steady state"
#define ONE_SCAN "one scan, preparation charged"
#define IDEAL "ideal scaling"
#define OTHER_KERNELS "other kernels"

/* Keeps a copy, with a safe file name and fitted axes, unless the figure is empty or not wanted. */
void figures_add(struct figures *figures, const struct figure *figure);
void figures_style(struct figures *figures);

/* The series must fit. */
struct series *figure_add_series(struct figure *figure, const char *name, const char *identity);
struct series *figure_add_kernel(struct figure *figure, const char *name, const struct run_row *kernel);
/* Does nothing if the value is unknown. */
void series_add(struct pool *pool, struct series *series, double x, struct estimate y, const char *unit);
void ticks_add(struct pool *pool, struct ticks *ticks, double at, const char *label);

/* A group of rows, and its place on the x axis. */
struct axis_point {
    double x;
    const struct row_group *group;
};

struct axis_points {
    struct axis_point *items;
    size_t count;
};

struct axis_points points_of_sweep(struct pool *pool, const struct run_sweep *sweep, unsigned threads);
struct axis_points points_of_threads(struct pool *pool, const struct run_case *bench);
/* Adds a kernel's quantity at each point. Rates are in millions a second, and bandwidth in GB/s. */
void series_follow(struct pool *pool, struct series *series, struct axis_points points, const char *kernel,
                   enum quantity quantity);
/* Stores a row of each kernel worth a line, up to `most`, and returns how many. *offered counts them all. */
size_t kernels_to_draw(struct axis_points points, const struct run_row **chosen, size_t most,
                       size_t *offered);

#define TIME_AXIS "time per operation (ns)"
#define WORKING_SET_AXIS "working set (bytes)"
#define RATE_AXIS "million operations a second, all threads"
bool sweep_leads(const struct run_sweep *sweep);

void figures_of_run(struct figures *figures, const struct run *run);
void figures_of_map(struct figures *figures, struct figure *figure, const struct run_sweep *sweep);
void figures_of_hosts(struct figures *figures, const struct run_set *set,
                      const struct comparisons *comparisons);

/* Saves each figure's data and script in the directory, and has gnuplot draw them. */
bool figures_draw(const struct figures *figures, const char *directory, const char *format,
                  struct error *err);

bool page_write(const struct figures *figures, const struct run_set *set,
                const struct comparisons *comparisons, const char *directory, struct error *err);
