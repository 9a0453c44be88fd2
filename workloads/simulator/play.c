#include <stdlib.h>

#include "simulator/table.h"
#include "simulator/upkeep.h"
#include "storage.h"

static bool play(struct scene *scene, struct table *table, uint64_t seed, struct error *err)
{
    const struct workload *workload = table->workload;
    struct rng rng = {mix_bits(seed)};
    struct journal journal;
    struct timeline timeline;

    if (workload->pages > 0) {
        scene->pages = scene_allocate(scene, (uint64_t)workload->pages * PAGE_BYTES, err);
        scene->page_count = workload->pages;
        if (scene->pages == NULL)
            return false;
    }
    if (!journal_open(&journal, scene, workload, table->plan, &rng, err) ||
        !timeline_open(&timeline, scene, workload, table->plan, &journal, &rng, err))
        return false;
    table->pages = scene->pages;
    table->timeline = &timeline;
    table_load(table);
    table_change(table);
    table_delete(table, timeline_finish(&timeline, scene));
    table->timeline = NULL;
    upkeep_play(scene, workload, &rng);
    return true;
}

bool workload_play_recorded(struct scene *scene, const struct workload *workload, uint64_t seed,
                            bool *visible, struct error *err)
{
    *scene = (struct scene){0};
    if (!workload_check(workload, err))
        return false;
    const struct plan plan = plan_workload(workload);
    struct table table = {.workload = workload,
                          .plan = &plan,
                          .notes = calloc(plan.rows + 1, sizeof *table.notes),
                          .order = calloc(plan.changes + 1, sizeof *table.order)};
    const bool played = table.notes != NULL && table.order != NULL
                            ? play(scene, &table, seed, err)
                            : error_set(err, ERROR_FAILED, "out of memory for %u pages", workload->pages);

    for (size_t row = 0; played && visible != NULL && row < plan.rows; row++)
        visible[row] = table.notes[row].visible;
    free(table.notes);
    free(table.order);
    if (!played)
        scene_free(scene);
    return played;
}

bool workload_play(struct scene *scene, const struct workload *workload, uint64_t seed, struct error *err)
{
    return workload_play_recorded(scene, workload, seed, NULL, err);
}
