/* Load latency and streaming bandwidth over a working set that each thread owns. */
#include <stdlib.h>
#include <string.h>

#include "measure/memory.h"
#include "measure/passes.h"
#include "suites/machine.h"

#define LOADS_A_PASS 1024
#define WARMING_LOADS_MAX (1u << 18)
#define STREAM_BYTES_A_PASS (256u << 10)
#define STREAM_UNIT 64 /* bytes in one operation, whatever the line size */
#define FILL 0x5a      /* not zero, which some CPUs store for free */
#define ABSENT 0xa5

struct working_set {
    _Alignas(CACHE_ALIGN) struct region region;
    void *link;    /* where the chase has got to */
    size_t offset; /* and the stream */
    bool sound;
    struct error failure;
};

struct working_sets {
    struct team *team;
    size_t bytes; /* a power of two */
    size_t line_bytes;
    bool chased;
    enum machine_kernel kernel; /* the one under way */
    struct working_set members[];
};

/* Visits every line before any comes again (Hull and Dobell's theorem), with no stride to prefetch by. */
static size_t next_line(size_t line, size_t lines)
{
    return (line * 0x2545f4914f6cdd1du + 0x9e3779b97f4a7c15u) & (lines - 1);
}

static void build(void *context, unsigned member)
{
    struct working_sets *sets = context;
    struct working_set *set = &sets->members[member];
    const size_t lines = sets->bytes / sets->line_bytes;

    set->sound = region_map(&set->region, sets->bytes, PAGES_HUGE, &set->failure);
    uint8_t *data = set->region.data;

    if (set->sound && !sets->chased)
        memset(data, FILL, sets->bytes);
    for (size_t line = 0; set->sound && sets->chased && line < lines; line++)
        *(void **)(data + line * sets->line_bytes) = data + next_line(line, lines) * sets->line_bytes;
}

static const struct working_set *first_unsound(const struct working_sets *sets)
{
    for (unsigned i = 0; i < sets->team->size; i++)
        if (!sets->members[i].sound)
            return &sets->members[i];
    return NULL;
}

struct working_sets *working_sets_open(struct team *team, uint64_t bytes, unsigned line_bytes, bool chased,
                                       struct error *err)
{
    const size_t size = sizeof(struct working_sets) + team->size * sizeof(struct working_set);
    struct working_sets *sets = aligned_alloc(CACHE_ALIGN, size);

    if (sets == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    memset(sets, 0, size);
    *sets = (struct working_sets){.team = team, .bytes = bytes, .line_bytes = line_bytes, .chased = chased};
    team->run(team, build, sets);
    const struct working_set *failed = first_unsound(sets);

    if (failed == NULL)
        return sets;
    *err = failed->failure;
    working_sets_close(sets);
    return NULL;
}

void working_sets_close(struct working_sets *sets)
{
    for (unsigned i = 0; i < sets->team->size; i++)
        region_unmap(&sets->members[i].region);
    free(sets);
}

static uint64_t load_pass(void *context, unsigned member)
{
    struct working_set *set = &((struct working_sets *)context)->members[member];
    void *link = set->link;

    for (unsigned i = 0; i < LOADS_A_PASS; i++)
        link = *(void **)link;
    set->link = link;
    return LOADS_A_PASS;
}

/* libc picks its memchr() and memset() for the CPU at hand. */
static uint64_t stream_pass(void *context, unsigned member)
{
    struct working_sets *sets = context;
    struct working_set *set = &sets->members[member];
    const size_t chunk = min_u64(sets->bytes, STREAM_BYTES_A_PASS);

    for (size_t done = 0; done < STREAM_BYTES_A_PASS; done += chunk) {
        uint8_t *start = (uint8_t *)set->region.data + set->offset;

        if (sets->kernel == MACHINE_WRITE)
            memset(start, FILL, chunk);
        else if (memchr(start, ABSENT, chunk) != NULL)
            set->sound = false;
        set->offset = (set->offset + chunk) & (sets->bytes - 1);
    }
    return STREAM_BYTES_A_PASS / STREAM_UNIT;
}

static bool chase_arrives(struct working_sets *sets, unsigned member)
{
    struct working_set *set = &sets->members[member];
    const size_t lines = sets->bytes / sets->line_bytes;
    size_t loads = 0, line = 0;

    set->link = set->region.data;
    while (loads < min_u64(2 * lines, WARMING_LOADS_MAX))
        loads += load_pass(sets, member);
    for (; loads > 0; loads--)
        line = next_line(line, lines);
    return set->link == (uint8_t *)set->region.data + line * sets->line_bytes;
}

/* A read must notice the last byte, and a write must replace it. */
static bool stream_reaches_end(struct working_sets *sets, unsigned member)
{
    struct working_set *set = &sets->members[member];
    uint8_t *last = (uint8_t *)set->region.data + sets->bytes - 1;

    *last = ABSENT;
    set->offset = 0;
    for (size_t done = 0; done < sets->bytes; done += STREAM_BYTES_A_PASS)
        stream_pass(sets, member);
    const bool reached = sets->kernel == MACHINE_WRITE ? *last == FILL : !set->sound;

    *last = FILL;
    return reached;
}

static void check(void *context, unsigned member)
{
    struct working_sets *sets = context;

    sets->members[member].sound =
        sets->chased ? chase_arrives(sets, member) : stream_reaches_end(sets, member);
}

bool working_sets_check(struct working_sets *sets, enum machine_kernel kernel)
{
    sets->kernel = kernel;
    sets->team->run(sets->team, check, sets);
    return first_unsound(sets) == NULL;
}

void working_sets_time(struct working_sets *sets, enum machine_kernel kernel, uint64_t duration_ns,
                       struct sample *sample)
{
    const struct pass_job job = {.context = sets, .pass = sets->chased ? load_pass : stream_pass};
    bool huge = true;

    sets->kernel = kernel;
    passes_time(sets->team, &job, duration_ns, sample);
    for (unsigned i = 0; i < sets->team->size; i++)
        huge = huge && sets->members[i].region.huge;
    sample_set_metric(sample, "huge_pages", huge);
    if (!sets->chased)
        sample_set_metric(sample, "bytes_per_second", sample->items_per_second * STREAM_UNIT);
}
