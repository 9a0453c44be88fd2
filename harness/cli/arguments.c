#include "cli/commands.h"

bool arguments_parse(struct arguments *arguments, int argc, const char **argv,
                     const struct poptOption *options, const char *usage, size_t least, size_t most,
                     struct error *err)
{
    /* popt keeps pointing at the table, and a process runs one command. */
    static struct poptOption with_help[] = {{.argInfo = POPT_ARG_INCLUDE_TABLE}, POPT_AUTOHELP POPT_TABLEEND};
    int status;

    with_help[0].arg = (void *)options;
    *arguments = (struct arguments){.context = poptGetContext(NULL, argc, argv, with_help, 0)};
    poptSetOtherOptionHelp(arguments->context, usage);
    while ((status = poptGetNextOpt(arguments->context)) > 0)
        continue;
    if (status < -1)
        return error_set(err, ERROR_INPUT, "%s: %s; see '%s --help'",
                         poptBadOption(arguments->context, POPT_BADOPTION_NOALIAS), poptStrerror(status),
                         argv[0]);
    arguments->values = poptGetArgs(arguments->context);
    while (arguments->values != NULL && arguments->values[arguments->count] != NULL)
        arguments->count++;
    if (arguments->count < least || arguments->count > most)
        return error_set(err, ERROR_INPUT, "too %s arguments; see '%s --help'",
                         arguments->count < least ? "few" : "many", argv[0]);
    return true;
}

void arguments_free(struct arguments *arguments)
{
    poptFreeContext(arguments->context);
}
