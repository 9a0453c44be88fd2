/* Following kernels along a sweep or up the thread counts, and choosing the few that a figure has room for.
 */
#include <math.h>
#include <string.h>

#include "report/plot/figure.h"

struct axis_points points_of_sweep(struct pool *pool, const struct run_sweep *sweep, unsigned threads)
{
    struct axis_points points = {0};

    for (const struct run_case *point = sweep->points; point < sweep->points + sweep->count; point++)
        if (case_group(point, threads) != NULL)
            *POOL_APPEND(pool, points.items, points.count) =
                (struct axis_point){point->x, case_group(point, threads)};
    return points;
}

struct axis_points points_of_threads(struct pool *pool, const struct run_case *bench)
{
    struct axis_points points = {0};

    for (size_t i = 0; i < bench->group_count; i++)
        *POOL_APPEND(pool, points.items, points.count) =
            (struct axis_point){bench->groups[i].threads, &bench->groups[i]};
    return points;
}

void series_follow(struct pool *pool, struct series *series, struct axis_points points, const char *kernel,
                   enum quantity quantity)
{
    const double scale = quantity == Q_RATE ? 1e-6 : quantity == Q_BANDWIDTH ? 1e-9 : 1;

    for (size_t i = 0; i < points.count; i++) {
        const struct estimate y = row_estimate(group_row(points.items[i].group, kernel), quantity);

        series_add(pool, series, points.items[i].x,
                   (struct estimate){y.value * scale, y.low * scale, y.high * scale}, "");
    }
}

struct candidate {
    const struct run_row *row;
    double closest; /* to the fastest kernel, at any point, as a logarithm */
    double total;
    size_t point_count;
};

struct candidates {
    struct candidate items[KERNELS_MAX];
    size_t count;
};

static void add_candidates(struct candidates *candidates, const struct row_group *group)
{
    double fastest = INFINITY;

    for (const struct run_row *row = group->rows; row < group->rows + group->count; row++)
        if (row->role != ROLE_CEILING || group->count == 1)
            fastest = fmin(fastest, row->median[Q_TIME]);
    for (const struct run_row *row = group->rows; row < group->rows + group->count; row++) {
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
        candidates->items[i].point_count++;
    }
}

/* A headline case within a sweep has kernels that no other point has. They would make dots, not lines. */
static void drop_lone_points(struct candidates *candidates)
{
    size_t kept = 0;

    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].point_count > 1)
            candidates->items[kept++] = candidates->items[i];
    if (kept > 0)
        candidates->count = kept;
}

/*
 * Lower is chosen sooner. Unlike designs come before variants of one, and those before its other builds;
 * among equals, a kernel that wins somewhere comes before one that is only good on average.
 */
static double rank(const struct candidate *candidate, const struct run_row *const *chosen, size_t count)
{
    static const enum kernel_role always[] = {ROLE_SERVER, ROLE_MODEL, ROLE_CHOICE};
    static const char *const textbook[] = {"linear", "binary", "bitmap"}; /* readers look for these */
    const struct run_row *row = candidate->row;
    const size_t first_word = strcspn(row->algorithm, "-");
    double likeness = row->role == ROLE_REFERENCE || row->role == ROLE_INTERFACE ? 2 : 0;

    for (size_t i = 0; i < COUNT_OF(always); i++)
        if (row->role == always[i] && row->default_build)
            return -1e6 + (double)i;
    for (size_t i = 0; i < count; i++) {
        if (same_text(row->algorithm, chosen[i]->algorithm))
            likeness = fmax(likeness, 2);
        else if (strncmp(row->algorithm, chosen[i]->algorithm, first_word + 1) == 0)
            likeness = fmax(likeness, 1);
    }
    for (size_t i = 0; i < COUNT_OF(textbook) && likeness == 0; i++)
        if (starts_with(row->algorithm, textbook[i]))
            likeness = -1;
    return 1000 * likeness + candidate->closest + candidate->total / (double)candidate->point_count / 4;
}

size_t kernels_to_draw(struct axis_points points, const struct run_row **chosen, size_t most, size_t *offered)
{
    struct candidates candidates = {0};
    size_t count = 0;

    for (size_t i = 0; i < points.count; i++)
        add_candidates(&candidates, points.items[i].group);
    drop_lone_points(&candidates);
    *offered = candidates.count;
    while (count < most && candidates.count > 0) {
        struct candidate *best = candidates.items;

        for (struct candidate *next = best + 1; next < candidates.items + candidates.count; next++)
            if (rank(next, chosen, count) < rank(best, chosen, count))
                best = next;
        chosen[count++] = best->row;
        *best = candidates.items[--candidates.count];
    }
    return count;
}

bool sweep_leads(const struct run_sweep *sweep)
{
    return same_text(sweep->title, "snapshot/xip") || same_text(sweep->first->x_name, WORKING_SET_AXIS);
}
