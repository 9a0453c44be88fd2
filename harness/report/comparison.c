#include "report/comparison.h"

#include <math.h>

#include "report/row_group.h"

/* The chance that noise alone makes a regression of any row at all. */
#define FALSE_ALARM_RATE 0.05

bool same_work(const struct run *base, const struct run_case *a, const struct run *other,
               const struct run_case *b)
{
    if (a->x != b->x || a->y != b->y)
        return false;
    if (same_text(a->input_hash, b->input_hash))
        return true;
    /* Another seed draws other bytes from the same description, which for a built-in case says it all. */
    return !json_equal(run_setting(base, "seed"), run_setting(other, "seed")) &&
           !json_is_string(run_setting(base, "workload")) &&
           !json_is_string(run_setting(other, "workload")) && same_text(a->input, b->input);
}

static struct estimate ratio_of(const struct row_pair *pair, enum quantity time)
{
    double base_room[REPETITIONS_MAX], other_room[REPETITIONS_MAX];
    const struct sample_set base = row_logs(pair->base, time, base_room);
    const struct sample_set other = row_logs(pair->other, time, other_room);

    return base.count == 0 || other.count == 0 ? (struct estimate){NAN, NAN, NAN}
                                               : estimate_ratio(base, other);
}

static void add_pair(struct pool *pool, struct comparison *comparison, const struct run_row *base,
                     const struct run_row *other)
{
    struct row_pair *pair = POOL_APPEND(pool, comparison->pairs, comparison->pair_count);
    const bool moved = base->threads > 1 && (run_flag(comparison->base, "vcpus_moved") ||
                                             run_flag(comparison->other, "vcpus_moved"));

    *pair = (struct row_pair){.base = base, .other = other};
    pair->ratio = ratio_of(pair, Q_TIME);
    pair->one_scan = pair_prepares(pair) ? ratio_of(pair, Q_ONE_SCAN) : pair->ratio;
    pair->unstable = moved || row_is_unstable(base) || row_is_unstable(other);
    pair->gated = !moved && !isnan(pair->ratio.low);
    comparison->verdicts[verdict_of(pair->ratio)]++;
    comparison->unstable += pair->unstable;
}

static void match_rows(struct pool *pool, struct comparison *comparison)
{
    const struct run *base = comparison->base, *other = comparison->other;

    for (const struct run_row *row = base->rows; row < base->rows + base->row_count; row++) {
        const struct run_row *match = run_row(other, row->name);

        if (match != NULL && same_work(base, row->of, other, match->of))
            add_pair(pool, comparison, row, match);
        else
            *POOL_APPEND(pool, comparison->unshared, comparison->unshared_count) =
                (struct unshared_row){row, match == NULL ? ONLY_IN_BASE : DIFFERENT_INPUT};
    }
    for (const struct run_row *row = other->rows; row < other->rows + other->row_count; row++)
        if (run_row(base, row->name) == NULL)
            *POOL_APPEND(pool, comparison->unshared, comparison->unshared_count) =
                (struct unshared_row){row, ONLY_IN_OTHER};
}

/*
 * Rows of one process rise and fall together, so a mean's interval cannot treat rows as independent. It comes
 * from each process's own mean, which is kept as a distance from the rows' medians in case it missed some
 * rows.
 */
struct process_means {
    double distance[REPETITIONS_MAX];
    size_t rows[REPETITIONS_MAX];
    double centre;
};

static void add_to_means(struct process_means *means, const struct run_row *row, enum quantity time)
{
    const double centre = log(row_estimate(row, time).value);

    means->centre += centre;
    for (size_t i = 0; i < row->count; i++) {
        if (row->repetitions[i].values[time] > 0) {
            means->distance[i] += log(row->repetitions[i].values[time]) - centre;
            means->rows[i]++;
        }
    }
}

static struct sample_set sorted_means(struct process_means *means, size_t rows)
{
    size_t count = 0;

    for (size_t i = 0; i < REPETITIONS_MAX; i++)
        if (means->rows[i] > 0)
            means->distance[count++] =
                means->centre / (double)rows + means->distance[i] / (double)means->rows[i];
    return sample_sorted(means->distance, count);
}

static struct estimate geometric_mean(const struct row_pair *pairs, size_t count, bool auto_only,
                                      enum quantity time, size_t *rows)
{
    struct process_means base = {0}, other = {0};

    *rows = 0;
    for (const struct row_pair *pair = pairs; pair < pairs + count; pair++) {
        if ((auto_only && !(pair->base->role == ROLE_CHOICE && pair->base->default_build)) ||
            isnan(pair->base->median[time] + pair->other->median[time]))
            continue;
        add_to_means(&base, pair->base, time);
        add_to_means(&other, pair->other, time);
        ++*rows;
    }
    if (*rows == 0)
        return (struct estimate){NAN, NAN, NAN};
    const double mean = exp((other.centre - base.centre) / (double)*rows);
    const struct estimate interval = estimate_ratio(sorted_means(&base, *rows), sorted_means(&other, *rows));

    return (struct estimate){mean, interval.low > mean ? mean : interval.low,
                             interval.high < mean ? mean : interval.high};
}

static struct mean_ratio mean_ratio(const struct row_pair *pairs, size_t count, bool auto_only)
{
    struct mean_ratio mean;

    mean.one_scan = geometric_mean(pairs, count, auto_only, Q_ONE_SCAN, &mean.rows);
    mean.ratio = geometric_mean(pairs, count, auto_only, Q_TIME, &mean.rows);
    return mean;
}

static void average_suites(struct pool *pool, struct comparison *comparison)
{
    for (size_t first = 0, end = 0; first < comparison->pair_count; first = end) {
        const struct row_pair *pairs = &comparison->pairs[first];
        const char *suite = pairs->base->of->suite;

        while (end < comparison->pair_count && same_text(comparison->pairs[end].base->of->suite, suite))
            end++;
        *POOL_APPEND(pool, comparison->means, comparison->mean_count) = (struct suite_means){
            suite, mean_ratio(pairs, end - first, false), mean_ratio(pairs, end - first, true)};
    }
}

static void find_differences(struct pool *pool, struct comparison *comparison)
{
    static const char *const settings[][2] = {
        {"CPU", "machine.cpu_model"},
        {"architecture", "machine.architecture"},
        {"microcode", "machine.microcode"},
        {"Linux", "machine.kernel"},
        {"governor", "machine.governor"},
        {"huge pages", "machine.huge_pages"},
        {"virtualisation", "machine.virtualisation"},
        {"compiler", "build.compiler"},
        {"flags", "build.flags"},
        {"build type", "build.type"},
        {"atomics", "build.atomics"},
        {"kit version", "version"},
        {"commit", "commit"},
        {"seed", "seed"},
        {"depth", "depth"},
        {"workload", "workload"},
        {"placement", "placement"},
        {"SLRU buffers", "slru_buffers"},
        {"PostgreSQL", "postgres.version"},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct difference difference = {settings[i][0],
                                              run_text(comparison->base, pool, settings[i][1]),
                                              run_text(comparison->other, pool, settings[i][1])};

        if (!same_text(difference.base, difference.other))
            *POOL_APPEND(pool, comparison->differences, comparison->difference_count) = difference;
    }
}

/* Bonferroni's correction, which holds however the rows depend on each other. */
static void find_regressions(struct comparison *comparison, size_t tests)
{
    for (size_t i = 0; i < comparison->pair_count; i++) {
        struct row_pair *pair = &comparison->pairs[i];
        double base[REPETITIONS_MAX], other[REPETITIONS_MAX];

        pair->regression =
            pair->gated && verdict_of(pair->ratio) == VERDICT_SLOWER &&
            slowdown_p_value(row_logs(pair->base, Q_TIME, base), row_logs(pair->other, Q_TIME, other)) <
                FALSE_ALARM_RATE / (double)tests;
        comparison->regressions += pair->regression;
    }
}

void comparisons_make(struct comparisons *all, const struct run_set *set)
{
    *all = (struct comparisons){.count = set->count - 1};
    all->items = pool_array(&all->pool, all->count, sizeof *all->items);
    for (size_t i = 0; i < all->count; i++) {
        struct comparison *comparison = &all->items[i];

        *comparison = (struct comparison){.base = &set->runs[0], .other = &set->runs[i + 1]};
        match_rows(&all->pool, comparison);
        average_suites(&all->pool, comparison);
        find_differences(&all->pool, comparison);
        for (size_t j = 0; j < comparison->pair_count; j++)
            all->gated += comparison->pairs[j].gated;
    }
    for (size_t i = 0; i < all->count; i++) {
        find_regressions(&all->items[i], all->gated);
        all->regressions += all->items[i].regressions;
    }
}
