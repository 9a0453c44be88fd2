#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "run/worker.h"

#define EXIT_BAD_INPUT 2

static const struct command {
    const char *name;
    command_fn *run;
    const char *summary; /* NULL for one that users do not type */
} commands[] = {
    {"run", command_run, "check the kernels, time them and save the result"},
    {"list", command_list, "show the suites, cases, kernels and presets"},
    {"visible", command_visible, "print the visible rows of a capture, or why one is or is not"},
    {"inspect", command_inspect, "say what makes a captured table slow to scan, and what to do"},
    {"capture", command_capture, "copy a table's visibility data, without its contents, from a server"},
    {"compare", command_compare, "compare result files"},
    {"plot", command_plot, "draw figures and a report from result files"},
    {"versus-postgres", command_versus_postgres, NULL},
};

static void print_help(FILE *out)
{
    fputs("Usage: visbench COMMAND [ARGUMENT...]\n\nMeasures what MVCC visibility costs on this CPU.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary != NULL)
            fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'visbench COMMAND --help' shows a command's options; 'visbench --version' the version.\n", out);
}

static bool dispatch(int argc, const char **argv, struct error *err)
{
    static char title[64];

    if (argc < 2) {
        print_help(stderr);
        return error_set(err, ERROR_INPUT, "no command given");
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return true;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("visbench " VISBENCH_VERSION);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            snprintf(title, sizeof title, "visbench %s", commands[i].name);
            argv[1] = title;
            return commands[i].run(argc - 1, argv + 1, err);
        }
    }
    return error_set(err, ERROR_INPUT, "unknown command '%s'; see 'visbench --help'", argv[1]);
}

int main(int argc, const char **argv)
{
    struct error err = {0};
    bool done = worker_read_arguments(&argc, &argv, &err) && dispatch(argc, argv, &err);

    if (done && (fflush(stdout) != 0 || ferror(stdout)))
        done = error_set(&err, ERROR_FAILED, "cannot write to standard output: %s", strerror(errno));
    if (done)
        return 0;
    if (is_worker())
        worker_fail(&err);
    else
        fprintf(stderr, "visbench: %s\n", err.message);
    return err.kind == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_FAILURE;
}
