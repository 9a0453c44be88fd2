#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "postgres/capture/capture.h"

#define DEFAULT_STANDBY_WAIT_SECONDS 30

/* Takes a block number and the blanks around it. NULL if there is none. */
static const char *take_block(const char *text, uint32_t *block)
{
    char *end;

    while (isblank((unsigned char)*text))
        text++;
    const unsigned long long value = strtoull(text, &end, 10);

    if (!isdigit((unsigned char)*text) || value > BLOCK_NUMBER_MAX)
        return NULL;
    *block = (uint32_t)value;
    while (isblank((unsigned char)*end))
        end++;
    return end;
}

static bool parse_blocks(const char *text, struct capture_request *request, struct error *err)
{
    const char *rest = take_block(text, &request->first_block);

    rest = rest != NULL && *rest == '-' ? take_block(rest + 1, &request->last_block) : NULL;
    if (rest != NULL && *rest == '\0' && request->first_block <= request->last_block)
        return true;
    return error_set(err, ERROR_INPUT,
                     "--blocks '%s': give FIRST-LAST, such as 0-999, in rising order and at most %" PRIu32,
                     text, BLOCK_NUMBER_MAX);
}

static bool capture(struct capture_request request, const char *blocks, struct error *err)
{
    struct capture_totals totals;

    if (request.directory == NULL)
        return error_set(err, ERROR_INPUT, "name the directory to create with -o DIR");
    if (request.standby_wait_seconds < 0)
        return error_set(err, ERROR_INPUT, "--standby-wait cannot be negative");
    if ((blocks != NULL && !parse_blocks(blocks, &request, err)) || !capture_table(&request, &totals, err))
        return false;
    printf("%s: %" PRIu32 " pages, %" PRIu64 " visible rows, checked against the server\n", request.directory,
           totals.pages, totals.visible_rows);
    return true;
}

bool command_capture(int argc, const char **argv, struct error *err)
{
    struct capture_request request = {.last_block = BLOCK_NUMBER_MAX,
                                      .standby_wait_seconds = DEFAULT_STANDBY_WAIT_SECONDS};
    char *conninfo = NULL;
    char *directory = NULL;
    char *blocks = NULL;
    const struct poptOption options[] = {
        {"dbname", 'd', POPT_ARG_STRING, &conninfo, 0,
         "database name, connection string or URI; PGHOST and the like apply", "CONNINFO"},
        {"output", 'o', POPT_ARG_STRING, &directory, 0, "directory to create", "DIR"},
        {"blocks", '\0', POPT_ARG_STRING, &blocks, 0, "copy only these blocks", "FIRST-LAST"},
        {"standby-wait", '\0', POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT, &request.standby_wait_seconds, 0,
         "on a standby, how long to wait for the primary's checkpoint", "SECONDS"},
        POPT_TABLEEND};
    struct arguments arguments;
    bool done =
        arguments_parse(&arguments, argc, argv, options,
                        "-d CONNINFO TABLE -o DIR [OPTION...]\n\n"
                        "Copies a table's page and tuple headers, a snapshot and the transaction logs, "
                        "but no column values.\n"
                        "It needs a superuser and pageinspect, and creates nothing in the "
                        "database.\n" CAPTURE_COST "\n",
                        1, 1, err);

    if (done) {
        request.conninfo = conninfo;
        request.table = arguments.values[0];
        request.directory = directory;
        done = capture(request, blocks, err);
    }
    arguments_free(&arguments);
    free(conninfo);
    free(directory);
    free(blocks);
    return done;
}
