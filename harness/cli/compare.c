#include "cli/commands.h"
#include "report/comparison.h"
#include "report/text.h"

struct compare_options {
    int json;
    int markdown;
    int csv;
    int fail_on_regression;
};

static bool pass_gate(struct comparisons *all, struct error *err)
{
    struct name_list names = {0};

    for (const struct comparison *comparison = all->items; comparison < all->items + all->count;
         comparison++) {
        size_t gated = 0;

        for (size_t i = 0; i < comparison->pair_count; i++) {
            gated += comparison->pairs[i].gated;
            if (comparison->pairs[i].regression)
                name_list_add(&names, comparison->pairs[i].base->name);
        }
        if (gated == 0)
            return error_set(
                err, ERROR_INPUT,
                "%s and %s share no row that can be judged, so a regression could not be seen; run "
                "the same cases in both, with at least 2 repetitions",
                comparison->base->path, comparison->other->path);
    }
    return names.count == 0 ||
           error_set(err, ERROR_FAILED, "regression in %s", name_list_text(&all->pool, &names, 5));
}

static bool compare(const struct run_set *set, const struct compare_options *options, struct error *err)
{
    struct document doc = {.out = stdout,
                           .format = options->markdown ? FORMAT_MARKDOWN
                                     : options->csv    ? FORMAT_CSV
                                                       : FORMAT_TEXT};
    struct comparisons all;

    comparisons_make(&all, set);
    if (options->json)
        comparisons_write_json(stdout, &all);
    else
        comparisons_write(&doc, &all);
    document_finish(&doc);
    fflush(stdout); /* so that the gate's message comes last */

    const bool passed = !options->fail_on_regression || pass_gate(&all, err);
    pool_free(&all.pool);
    return passed;
}

bool command_compare(int argc, const char **argv, struct error *err)
{
    struct compare_options options = {0};
    const struct poptOption table[] = {
        {"json", 0, POPT_ARG_NONE, &options.json, 0, "write JSON", NULL},
        {"markdown", 0, POPT_ARG_NONE, &options.markdown, 0, "write Markdown", NULL},
        {"csv", 0, POPT_ARG_NONE, &options.csv, 0, "write the shared rows as CSV", NULL},
        {"fail-on-regression", 0, POPT_ARG_NONE, &options.fail_on_regression, 0,
         "exit with status 1 if a row is slower beyond what chance does to so many rows", NULL},
        POPT_TABLEEND};
    struct arguments arguments;
    struct run_set set = {0};
    bool done = arguments_parse(&arguments, argc, argv, table, "BASE.json OTHER.json... [OPTION...]", 2,
                                RUNS_MAX, err);

    if (done && options.json + options.markdown + options.csv > 1)
        done = error_set(err, ERROR_INPUT, "choose one of --json, --markdown and --csv");
    done = done && run_set_load(&set, arguments.values, arguments.count, err) && compare(&set, &options, err);
    run_set_free(&set);
    arguments_free(&arguments);
    return done;
}
