/* Reading result files. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/run.h"
#include "report/text.h"
#include "result/result.h"

#define LOADERS_MAX 4
#define TITLE_COLUMNS 48

static bool check_document(const json_t *document, struct error *err)
{
    const json_t *version = json_object_get(json_object_get(document, "context"), "format_version");

    if (json_number_value(version) > RESULT_FORMAT_VERSION)
        return error_set(err, ERROR_INPUT,
                         "result format %g is newer than this visbench reads (%d); upgrade visbench",
                         json_number_value(version), RESULT_FORMAT_VERSION);
    if (json_number_value(version) < 1)
        return error_set(err, ERROR_INPUT, "not a visbench result: it has no context.format_version");
    if (!json_is_array(json_object_get(document, "benchmarks")))
        return error_set(err, ERROR_INPUT, "not a visbench result: it has no list of \"benchmarks\"");
    return true;
}

static bool refuse_syntax(const json_error_t *syntax, size_t size, struct error *err)
{
    if (size == 0)
        return error_set(err, ERROR_INPUT, "the file is empty, not a visbench result");
    if (json_error_code(syntax) == json_error_out_of_memory)
        return error_out_of_memory(err);
    if (json_error_code(syntax) == json_error_premature_end_of_input || (size_t)syntax->position == size)
        return error_set(err, ERROR_INPUT,
                         "truncated, or not a visbench result: its JSON breaks off at line %d", syntax->line);
    return error_set(err, ERROR_INPUT, "not a visbench result, which is JSON in UTF-8: line %d: %s",
                     syntax->line, syntax->text);
}

bool run_parse(struct run *run, const char *text, size_t size, struct error *err)
{
    const size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t syntax;
    json_t *document = json_loadb(text + mark, size - mark, 0, &syntax);

    *run = (struct run){0};
    if (document == NULL)
        return refuse_syntax(&syntax, size - mark, err);
    const bool done =
        check_document(document, err) && run_from_json(run, json_object_get(document, "context"),
                                                       json_object_get(document, "benchmarks"), err);
    json_decref(document);
    return done;
}

/* A pipe has no size to ask for, so the limit is applied to what arrives as well. */
static bool load_stream(struct run *run, FILE *in, struct error *err)
{
    struct stat status;
    size_t size = 0, room = 0;
    char *text = NULL;
    bool done;

    if (fstat(fileno(in), &status) == 0 && status.st_size > RESULT_BYTES_MAX)
        size = (size_t)status.st_size;
    while (size == room && size <= RESULT_BYTES_MAX) {
        room = min_u64(2 * room + (4u << 20), RESULT_BYTES_MAX + 1);
        text = allocated(realloc(text, room));
        size += fread(text + size, 1, room - size, in);
    }
    if (ferror(in))
        done = error_set(err, ERROR_INPUT, "%s", strerror(errno));
    else if (size > RESULT_BYTES_MAX)
        done = error_set(err, ERROR_INPUT, "larger than the %u MiB that a result file may be",
                         RESULT_BYTES_MAX >> 20);
    else
        done = run_parse(run, text, size, err);
    free(text);
    return done;
}

bool run_load(struct run *run, const char *path, struct error *err)
{
    FILE *in = fopen(path, "re");

    *run = (struct run){0};
    if (in == NULL)
        return error_set(err, ERROR_INPUT, "%s: %s", path, strerror(errno));
    const bool done = load_stream(run, in, err);
    fclose(in);
    run->path = text_clean(&run->pool, path);
    return done || error_locate(err, "%s", path);
}

struct loading {
    struct run_set *set;
    const char *const *paths;
    struct error *errors;
    atomic_size_t next;
};

static void *load_some(void *argument)
{
    struct loading *loading = argument;

    for (size_t i; (i = atomic_fetch_add(&loading->next, 1)) < loading->set->count;)
        run_load(&loading->set->runs[i], loading->paths[i], &loading->errors[i]);
    return NULL;
}

/* Parsing JSON is most of what a comparison costs, so files are read side by side. */
static void load_all(struct loading *loading)
{
    pthread_t loaders[LOADERS_MAX - 1];
    size_t started = 0;

    json_object_seed(0);
    while (started + 1 < min_u64(loading->set->count, LOADERS_MAX) &&
           pthread_create(&loaders[started], NULL, load_some, loading) == 0)
        started++;
    load_some(loading);
    while (started > 0)
        pthread_join(loaders[--started], NULL);
}

/* Runs that would share a title go by their files' names, and failing that by their places in the list. */
static void tell_titles_apart(struct run_set *set, bool by_place)
{
    struct pool pool = {0};
    bool *shared = pool_array(&pool, set->count, sizeof *shared);

    for (size_t i = 0; i < set->count; i++)
        for (size_t j = 0; j < i; j++)
            if (same_text(set->runs[i].title, set->runs[j].title))
                shared[i] = shared[j] = true;
    for (size_t i = 0; i < set->count; i++) {
        struct run *run = &set->runs[i];

        if (shared[i])
            run->title = by_place ? pool_printf(&run->pool, "%s #%zu", run->title, i + 1)
                                  : text_clip(&run->pool, basename(run->path), TITLE_COLUMNS);
    }
    pool_free(&pool);
}

static bool check_loaded(struct run_set *set, const struct error *errors, struct error *err)
{
    for (size_t i = 0; i < set->count; i++) {
        struct run *run = &set->runs[i];

        if (errors[i].kind != ERROR_NONE) {
            *err = errors[i];
            return false;
        }
        if (set->count > 1 && run_flag(run, "emulated"))
            return error_set(err, ERROR_INPUT,
                             "%s was measured under emulation, so its times cannot be compared; leave it out",
                             run->path);
        if (run->row_count == 0)
            return error_set(err, ERROR_INPUT, "%s holds no timed rows", run->path);
        run->title = text_clip(&run->pool, run->title, TITLE_COLUMNS);
    }
    tell_titles_apart(set, false);
    tell_titles_apart(set, true);
    return true;
}

bool run_set_load(struct run_set *set, const char *const *paths, size_t count, struct error *err)
{
    struct loading loading = {.set = set, .paths = paths, .errors = allocated(calloc(count, sizeof *err))};

    *set = (struct run_set){allocated(calloc(count, sizeof *set->runs)), count};
    load_all(&loading);
    const bool done = check_loaded(set, loading.errors, err);
    free(loading.errors);
    return done;
}

void run_set_free(struct run_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        run_free(&set->runs[i]);
    free(set->runs);
}
