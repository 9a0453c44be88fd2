/* `visbench versus-postgres`, which scripts/versus-postgres starts once its clusters are up. */
#include <stdlib.h>

#include "cli/commands.h"
#include "postgres/versus/versus.h"

bool command_versus_postgres(int argc, const char **argv, struct error *err)
{
    char *filter = NULL;
    char *label = NULL;
    char *output = NULL;
    int quick = false;
    const struct poptOption options[] = {
        {"filter", 0, POPT_ARG_STRING, &filter, 0, "only rows whose name matches", "REGEX"},
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "fewer and shorter repetitions", NULL},
        {"label", 0, POPT_ARG_STRING, &label, 0, "names this run in comparisons and plots", "TEXT"},
        {"output", 'o', POPT_ARG_STRING, &output, 0, "where to save the result", "FILE"},
        POPT_TABLEEND};
    struct arguments arguments;
    const bool done =
        arguments_parse(
            &arguments, argc, argv, options,
            "CONNINFO CONNINFO CONNINFO [OPTION...]\nRun scripts/versus-postgres, which starts this.", 3, 3,
            err) &&
        versus_run(&(struct versus_clusters){arguments.values[0], arguments.values[1], arguments.values[2]},
                   (struct run_request){.filter = filter,
                                        .label = label,
                                        .output = output,
                                        .depth = quick ? DEPTH_QUICK : DEPTH_DEFAULT,
                                        .seed = DEFAULT_SEED},
                   err);

    arguments_free(&arguments);
    free(filter);
    free(label);
    free(output);
    return done;
}
