#include "run/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "measure/rounds.h"

#define MILLISECOND UINT64_C(1000000)
#define LEAST_ROUNDS 3
#define MOST_ROUNDS 31

struct pace pace_of_depth(enum run_depth depth, uint64_t samples)
{
    static const struct {
        unsigned repetitions;
        uint64_t sample_ns;
        uint64_t budget_ns; /* spare rounds fill a repetition up to this */
    } depths[] = {
        [DEPTH_QUICK] = {3, MILLISECOND / 2, 200 * MILLISECOND},
        [DEPTH_DEFAULT] = {9, MILLISECOND, 2000 * MILLISECOND},
        [DEPTH_FULL] = {9, MILLISECOND, 10000 * MILLISECOND},
    };
    const uint64_t affordable = depths[depth].budget_ns / depths[depth].sample_ns / max_u64(samples, 1);
    const uint64_t rounds = min_u64(max_u64(affordable, LEAST_ROUNDS), MOST_ROUNDS);

    return (struct pace){.repetitions = depths[depth].repetitions,
                         .rounds = LEAST_ROUNDS,
                         .spare_rounds = (unsigned)rounds - LEAST_ROUNDS,
                         .sample_ns = depths[depth].sample_ns};
}

struct row_name row_name(const struct case_info *info, const char *kernel, unsigned threads)
{
    struct row_name name;

    snprintf(name.text, sizeof name.text, "%s/%s/%s/threads:%u", info->suite, info->name, kernel, threads);
    return name;
}

static void skip(struct measurement *row, const char *reason)
{
    snprintf(row->skipped, sizeof row->skipped, "%.*s", (int)sizeof row->skipped - 1, reason);
}

/* Returns how many of the rows can run on this host. */
static size_t name_rows(const struct step *step, unsigned repetition, struct measurement *rows)
{
    size_t runnable = 0;

    for (size_t i = 0; i < step->kernel_count; i++) {
        const struct kernel_id id = step->suite->kernel(step->kernels[i]);
        struct measurement *row = &rows[i];

        *row = (struct measurement){.info = step->bench.info,
                                    .role = id.role,
                                    .release = id.release,
                                    .threads = step->threads,
                                    .repetition = repetition};
        snprintf(row->kernel, sizeof row->kernel, "%s", id.name);
        snprintf(row->algorithm, sizeof row->algorithm, "%s", kernel_algorithm(id));
        if (step->skipped[0] != '\0')
            skip(row, step->skipped);
        else if (!isa_available(id.isa))
            snprintf(row->skipped, sizeof row->skipped, "this CPU lacks %s", isa_name(id.isa));
        else
            runnable++;
    }
    return runnable;
}

/* The opened input of a step. Rivals are indexes of rows. */
struct bout {
    const struct step *step;
    void *input;
    struct measurement *rows;
    size_t rivals[STEP_KERNELS_MAX];
    size_t rival_count;
};

static bool locate_at_row(const struct measurement *row, struct error *err)
{
    return error_locate(err, "%s", row_name(&row->info, row->kernel, row->threads).text);
}

static bool check_rows(struct bout *bout, struct error *err)
{
    for (size_t i = 0; i < bout->step->kernel_count; i++) {
        struct measurement *row = &bout->rows[i];
        struct error verdict = {.kind = ERROR_FAILED, .message = "it cannot take this input"};

        if (row->skipped[0] != '\0')
            continue;
        switch (bout->step->suite->check(bout->input, bout->step->kernels[i], &verdict)) {
        case CHECK_AGREES:
            bout->rivals[bout->rival_count++] = i;
            break;
        case CHECK_SKIP:
            skip(row, verdict.message);
            break;
        case CHECK_FAILED:
            *err = verdict;
            error_prepend(err, "failed its check and was not timed");
            return locate_at_row(row, err);
        }
    }
    return true;
}

static bool sample_row(void *context, size_t row, uint64_t duration_ns, struct sample *sample,
                       struct error *err)
{
    const struct bout *bout = context;

    if (!bout->step->suite->sample(bout->input, bout->step->kernels[row], duration_ns, sample, err))
        return locate_at_row(&bout->rows[row], err);
    return true;
}

static bool time_rows(struct bout *bout, const struct pace *pace, uint64_t seed, struct error *err)
{
    const uint64_t duration_ns = pace->sample_ns * max_u64(bout->step->bench.duration_factor, 1);
    const uint64_t planned_ns = duration_ns * bout->rival_count * (pace->rounds + pace->spare_rounds);
    const struct contest contest = {.context = bout,
                                    .sample = sample_row,
                                    .rivals = bout->rivals,
                                    .rival_count = bout->rival_count,
                                    .rounds = pace->rounds,
                                    .duration_ns = duration_ns,
                                    .seed = seed,
                                    .spare_rounds = pace->spare_rounds,
                                    .spare_ns = planned_ns + planned_ns / 2};
    struct sample *medians = malloc(bout->rival_count * sizeof *medians + rounds_scratch_bytes(&contest));

    if (medians == NULL)
        return error_out_of_memory(err);
    const bool done = rounds_run(&contest, medians + bout->rival_count, medians, err);

    for (size_t i = 0; done && i < bout->rival_count; i++)
        bout->rows[bout->rivals[i]].sample = medians[i];
    free(medians);
    return done;
}

bool step_time(const struct step *step, const struct suite_options *options, const struct pace *pace,
               struct team *team, unsigned repetition, struct measurement *rows, struct error *err)
{
    const struct case_info *info = &step->bench.info;
    struct bout bout = {.step = step, .rows = rows};
    uint64_t input_hash = 0;

    if (name_rows(step, repetition, rows) == 0)
        return true;
    bout.input = step->suite->open(&step->bench, options, team, &input_hash, err);
    if (bout.input == NULL)
        return error_locate(err, "%s/%s", info->suite, info->name);
    for (size_t i = 0; i < step->kernel_count; i++)
        rows[i].input_hash = input_hash;
    const uint64_t seed = fingerprint(mix_bits(options->seed) + repetition, info->name, strlen(info->name));
    const bool done = check_rows(&bout, err) && (bout.rival_count == 0 || time_rows(&bout, pace, seed, err));

    step->suite->close(bout.input);
    return done;
}
