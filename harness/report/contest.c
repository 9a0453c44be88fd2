#include "report/contest.h"

#include <math.h>
#include <string.h>

static const struct estimate unknown = {NAN, NAN, NAN};

bool kernel_is_ceiling(const char *kernel)
{
    return strncmp(kernel, "limit-", strlen("limit-")) == 0;
}

bool row_is_yardstick(const struct row *row)
{
    return same_text(row->kernel, "postgres") || same_text(row->kernel, "reference") ||
           starts_with(row->kernel, "pg-model");
}

bool row_is_unstable(const struct row *row)
{
    double room[REPETITIONS_MAX];
    const struct sample_set logs = row_logs(row, Q_TIME, room);

    return sample_quantile(logs, 0.75) - sample_quantile(logs, 0.25) > log1p(UNSTABLE_SPREAD);
}

static size_t algorithm_length(const char *kernel)
{
    const char *dash = strrchr(kernel, '-');

    static const char *const builds[] = {"scalar", "avx2", "avx512", "neon", "sve", "llsc"};

    for (size_t i = 0; dash != NULL && i < COUNT_OF(builds); i++)
        if (same_text(dash + 1, builds[i]))
            return (size_t)(dash - kernel);
    return strlen(kernel);
}

const char *row_algorithm(struct pool *pool, const struct row *row)
{
    return pool_printf(pool, "%.*s", (int)algorithm_length(row->kernel), row->kernel);
}

bool same_algorithm(const struct row *a, const struct row *b)
{
    const size_t length = algorithm_length(a->kernel);

    return length == algorithm_length(b->kernel) && strncmp(a->kernel, b->kernel, length) == 0;
}

struct sample_set row_logs(const struct row *row, enum quantity quantity, double *room)
{
    size_t count = 0;

    for (size_t i = 0; row != NULL && i < row->count; i++)
        if (row->repetitions[i].values[quantity] > 0)
            room[count++] = log(row->repetitions[i].values[quantity]);
    return sample_sorted(room, count);
}

struct estimate row_estimate(const struct row *row, enum quantity quantity)
{
    double room[REPETITIONS_MAX];
    const struct sample_set logs = row_logs(row, quantity, room);

    return logs.count == 0 ? unknown : estimate_median(logs);
}

struct estimate speedup(const struct row *base, const struct row *row, enum quantity time)
{
    double logs[REPETITIONS_MAX];
    size_t count = 0;

    if (base == NULL || row == NULL)
        return unknown;
    for (size_t i = 0, j = 0; i < base->count && j < row->count;) {
        const struct repetition *a = &base->repetitions[i], *b = &row->repetitions[j];

        if (a->number == b->number && a->values[time] > 0 && b->values[time] > 0)
            logs[count++] = log(a->values[time] / b->values[time]);
        i += a->number <= b->number;
        j += b->number <= a->number;
    }
    return count == 0 ? unknown : estimate_median(sample_sorted(logs, count));
}

bool clearly_faster(const struct row *row, const struct row *rival, enum quantity time)
{
    return verdict_of(speedup(rival, row, time)) == VERDICT_SLOWER;
}

double break_even(const struct row *base, const struct row *row)
{
    if (base == NULL || row == NULL || row == base || !(row->median[Q_PREPARE] > 0))
        return NAN;
    const double cost = row->median[Q_PREPARE] - fmax(base->median[Q_PREPARE], 0);
    const double saving = base->median[Q_TIME] - row->median[Q_TIME];

    return saving > 0 ? ceil(fmax(cost, 0) / saving) : INFINITY;
}

bool contest_has(const struct contest *contest, enum quantity quantity)
{
    for (size_t i = 0; i < contest->count; i++)
        if (contest->rows[i].median[quantity] > 0)
            return true;
    return false;
}

static bool competes(const struct row *row, const struct row *left_out, enum quantity time)
{
    return row != left_out && !kernel_is_ceiling(row->kernel) && row->median[time] > 0;
}

static const struct row *fastest(const struct contest *contest, const struct row *left_out,
                                 enum quantity time)
{
    const struct row *best = NULL;

    for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++)
        if (competes(row, left_out, time) && (best == NULL || row->median[time] < best->median[time]))
            best = row;
    return best;
}

#define SAME_CODE_RATIO 0.97

struct standing contest_standing(const struct contest *contest, enum quantity time)
{
    const struct row *left_out = contest_row(contest, "auto");
    const struct row *best_rival = fastest(contest, left_out, time);

    /* `auto` is mostly one of the others under another name, and would tie with it for ever. */
    if (best_rival == NULL || row_is_yardstick(best_rival) ||
        (left_out != NULL && left_out->median[time] < SAME_CODE_RATIO * best_rival->median[time]))
        left_out = NULL;

    struct standing standing = {.leader = fastest(contest, left_out, time), .algorithm_wins = true};
    size_t rivals = 0;

    for (const struct row *row = contest->rows; row < contest->rows + contest->count; row++) {
        if (standing.leader == NULL || row == standing.leader || !competes(row, left_out, time))
            continue;
        rivals++;
        if (!clearly_faster(standing.leader, row, time)) {
            name_list_add(&standing.tied, row->kernel);
            standing.algorithm_wins &= same_algorithm(row, standing.leader);
        }
    }
    return rivals > 0 ? standing : (struct standing){0};
}

const char *standing_text(struct pool *pool, struct standing standing)
{
    if (standing.leader == NULL)
        return "";
    return pool_printf(pool, "%s%s", standing.leader->kernel, standing.tied.count > 0 ? "~" : "");
}

const char *contest_title(struct pool *pool, const struct contest *contest)
{
    return pool_printf(pool, "%s%s", contest->of->title, on_threads(pool, contest->threads));
}

bool sweep_is_core_to_core(const struct sweep *sweep)
{
    return same_text(sweep->title, "machine/core-to-core");
}

bool case_stands_alone(const struct run_case *bench)
{
    return bench->headline || bench->sweep[0] == '\0';
}

bool contest_is_key(const struct contest *contest)
{
    const struct run_case *bench = contest->of;

    if (contest == bench->contests)
        return true;
    return (contest_has(contest, Q_P50) || contest_row(contest, "postgres") != NULL) &&
           (contest->threads == 2 || contest == &bench->contests[bench->contest_count - 1]);
}

const struct contest *case_main_contest(const struct run_case *bench)
{
    const struct contest *chosen = bench->contests;

    for (size_t i = 1; i < bench->contest_count; i++)
        if (bench->contests[i].count >= chosen->count)
            chosen = &bench->contests[i];
    return chosen;
}

const char *on_threads(struct pool *pool, unsigned threads)
{
    return threads == 1 ? "" : pool_printf(pool, " on %u threads", threads);
}
