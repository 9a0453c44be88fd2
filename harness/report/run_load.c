/* Loading the files of one command, and giving each run a title of its own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "report/run.h"
#include "report/text.h"
#include "result/read.h"

#define LOADERS_MAX 4
#define TITLE_COLUMNS 48

static bool load(struct run *run, const char *path, struct error *err)
{
    json_t *document = result_read(path, err);
    const bool done = document != NULL && run_from_json(run, json_object_get(document, "context"),
                                                        json_object_get(document, "benchmarks"), err);

    json_decref(document);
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
        load(&loading->set->runs[i], loading->paths[i], &loading->errors[i]);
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
