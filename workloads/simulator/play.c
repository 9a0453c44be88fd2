#include <stdlib.h>

#include "workloads/simulator/table.h"
#include "workloads/simulator/upkeep.h"
#include "workloads/storage.h"

static bool play(struct dataset *dataset, struct table *table, uint64_t seed, struct error *err)
{
    const struct workload *workload = table->workload;
    struct rng rng = {mix_bits(seed)};
    struct journal journal;
    struct timeline timeline;

    if (workload->pages > 0) {
        dataset->pages = dataset_allocate(dataset, (uint64_t)workload->pages * PAGE_BYTES, err);
        dataset->page_count = workload->pages;
        if (dataset->pages == NULL)
            return false;
    }
    if (!journal_open(&journal, dataset, workload, table->plan, &rng, err) ||
        !timeline_open(&timeline, dataset, workload, table->plan, &journal, &rng, err))
        return false;
    table->pages = dataset->pages;
    table->timeline = &timeline;
    table_load(table);
    table_change(table);
    table_delete(table, timeline_finish(&timeline, dataset));
    table->timeline = NULL;
    upkeep_play(dataset, workload, &rng);
    return true;
}

bool workload_play_recorded(struct dataset *dataset, const struct workload *workload, uint64_t seed,
                            bool *visible, struct error *err)
{
    *dataset = (struct dataset){0};
    if (!workload_check(workload, err))
        return false;
    const struct plan plan = plan_workload(workload);
    struct table table = {.workload = workload,
                          .plan = &plan,
                          .notes = calloc(plan.rows + 1, sizeof *table.notes),
                          .order = calloc(plan.changes + 1, sizeof *table.order)};
    const bool played = table.notes != NULL && table.order != NULL
                            ? play(dataset, &table, seed, err)
                            : error_set(err, ERROR_FAILED, "out of memory for %u pages", workload->pages);

    for (size_t row = 0; played && visible != NULL && row < plan.rows; row++)
        visible[row] = table.notes[row].visible;
    free(table.notes);
    free(table.order);
    if (!played)
        dataset_free(dataset);
    return played;
}

bool workload_play(struct dataset *dataset, const struct workload *workload, uint64_t seed, struct error *err)
{
    return workload_play_recorded(dataset, workload, seed, NULL, err);
}
