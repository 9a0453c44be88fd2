/* Following kernels along a sweep or up the thread counts, and choosing the few that a figure has room for.
 */
#include <math.h>
#include <string.h>

#include "report/plot/figure.h"

struct course course_of_sweep(struct pool *pool, const struct sweep *sweep, unsigned threads)
{
    struct course course = {0};

    for (const struct run_case *point = sweep->points; point < sweep->points + sweep->count; point++)
        if (case_contest(point, threads) != NULL)
            *POOL_APPEND(pool, course.stops, course.count) =
                (struct stop){point->x, case_contest(point, threads)};
    return course;
}

struct course course_of_threads(struct pool *pool, const struct run_case *bench)
{
    struct course course = {0};

    for (size_t i = 0; i < bench->contest_count; i++)
        *POOL_APPEND(pool, course.stops, course.count) =
            (struct stop){bench->contests[i].threads, &bench->contests[i]};
    return course;
}

void series_follow(struct pool *pool, struct series *series, struct course course, const char *kernel,
                   enum quantity quantity)
{
    const double scale = quantity == Q_RATE ? 1e-6 : quantity == Q_BANDWIDTH ? 1e-9 : 1;

    for (size_t i = 0; i < course.count; i++) {
        const struct estimate y = row_estimate(contest_row(course.stops[i].contest, kernel), quantity);

        series_add(pool, series, course.stops[i].x,
                   (struct estimate){y.value * scale, y.low * scale, y.high * scale}, "");
    }
}

struct candidate {
    const struct row *row;
    double closest; /* to the fastest kernel, at any stop, as a logarithm */
    double total;
    size_t stops;
};

struct candidates {
    struct candidate items[KERNELS_MAX];
    size_t count;
};

static void enter(struct candidates *candidates, const struct contest *contest)
{
    double fastest = INFINITY;

    for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++)
        if (!kernel_is_ceiling(row->kernel) || contest->count == 1)
            fastest = fmin(fastest, row->median[Q_TIME]);
    for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++) {
        const double distance = isinf(fastest) ? 0 : log(row->median[Q_TIME] / fastest);
        size_t i = 0;

        while (i < candidates->count && !same_text(candidates->items[i].row->kernel, row->kernel))
            i++;
        if (i == KERNELS_MAX)
            continue;
        if (i == candidates->count)
            candidates->items[candidates->count++] = (struct candidate){.row = row, .closest = distance};
        candidates->items[i].closest = fmin(candidates->items[i].closest, distance);
        candidates->items[i].total += distance;
        candidates->items[i].stops++;
    }
}

/* A headline case within a sweep has kernels that no other point has. They would make dots, not lines. */
static void drop_lone_points(struct candidates *candidates)
{
    size_t kept = 0;

    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].stops > 1)
            candidates->items[kept++] = candidates->items[i];
    if (kept > 0)
        candidates->count = kept;
}

/*
 * Lower is chosen sooner. Unlike designs come before variants of one, and those before its other builds;
 * among equals, a kernel that wins somewhere comes before one that is only good on average.
 */
static double rank(const struct candidate *candidate, const struct row *const *chosen, size_t count)
{
    static const char *const always[] = {"postgres", "pg-model", "auto"};
    static const char *const textbook[] = {"linear", "binary", "bitmap"}; /* readers look for these */
    const char *kernel = candidate->row->kernel;
    const size_t first_word = strcspn(kernel, "-");
    double likeness = same_text(kernel, "reference") ? 2 : 0;

    for (size_t i = 0; i < COUNT_OF(always); i++)
        if (same_text(kernel, always[i]))
            return -1e6 + (double)i;
    for (size_t i = 0; i < count; i++) {
        if (same_algorithm(candidate->row, chosen[i]))
            likeness = fmax(likeness, 2);
        else if (strncmp(kernel, chosen[i]->kernel, first_word + 1) == 0)
            likeness = fmax(likeness, 1);
    }
    for (size_t i = 0; i < COUNT_OF(textbook) && likeness == 0; i++)
        if (starts_with(kernel, textbook[i]))
            likeness = -1;
    return 1000 * likeness + candidate->closest + candidate->total / (double)candidate->stops / 4;
}

struct name_list course_kernels(struct course course, size_t most, size_t *offered)
{
    struct candidates candidates = {0};
    const struct row *chosen[SERIES_MAX];
    struct name_list kernels = {0};

    for (size_t i = 0; i < course.count; i++)
        enter(&candidates, course.stops[i].contest);
    drop_lone_points(&candidates);
    *offered = candidates.count;
    while (kernels.count < min_u64(most, SERIES_MAX) && candidates.count > 0) {
        struct candidate *best = candidates.items;

        for (struct candidate *next = best + 1; next < candidates.items + candidates.count; next++)
            if (rank(next, chosen, kernels.count) < rank(best, chosen, kernels.count))
                best = next;
        chosen[kernels.count] = best->row;
        name_list_add(&kernels, best->row->kernel);
        *best = candidates.items[--candidates.count];
    }
    return kernels;
}

bool sweep_leads(const struct sweep *sweep)
{
    return same_text(sweep->title, "snapshot/xip") || same_text(sweep->first->x_name, WORKING_SET_AXIS);
}
