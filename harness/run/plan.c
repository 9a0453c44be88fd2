#include "run/plan.h"

#include <stdlib.h>

#include "measure/quota.h"
#include "run/selection.h"

#define RESERVED_BYTES (48u << 20) /* for the program itself, in two processes */

/* An eighth is kept back for the allocator's rounding. */
static uint64_t room_for_a_case(void)
{
    const uint64_t room = quota_memory_bytes("") / 8 * 7;

    return max_u64(room, RESERVED_BYTES + 1) - RESERVED_BYTES;
}

static bool place(struct plan *plan, struct error *err)
{
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();

    if (allowed == NULL)
        return error_out_of_memory(err);
    const bool done = affinity_read(allowed, err) &&
                      placement_choose(&plan->placement, plan->topology, allowed, plan->request.pin, err);

    hwloc_bitmap_free(allowed);
    return done;
}

bool plan_survey(struct plan *plan, const struct run_request *request, struct error *err)
{
    struct suite_options *options = &plan->options;

    *plan = (struct plan){.request = *request, .topology = topology_load(err)};
    if (plan->topology == NULL || !place(plan, err))
        return false;
    if (request->workload != NULL && !source_open(&plan->source, request->workload, err))
        return false;
    *options = (struct suite_options){
        .depth = request->depth,
        .seed = request->seed,
        .source = request->workload != NULL ? &plan->source : NULL,
        .slru_buffers = request->slru_buffers > 0 ? request->slru_buffers : SLRU_DEFAULT_BUFFERS,
        .cpu_count = plan->placement.count,
        .cpus = plan->placement.cpus,
    };
    for (unsigned level = COUNT_OF(options->cache_bytes); level > 0; level--) {
        const struct hwloc_cache_attr_s *cache = topology_cache(plan->topology, options->cpus[0], level);

        if (cache != NULL) {
            options->cache_bytes[level - 1] = cache->size;
            options->line_bytes = cache->linesize;
        }
    }
    return true;
}

static uint64_t samples_in_a_round(const struct plan *plan)
{
    uint64_t samples = 0;

    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->skipped[0] == '\0')
            samples += step->kernel_count * max_u64(step->bench.duration_factor, 1);
    return samples;
}

bool plan_make(struct plan *plan, const struct run_request *request, const struct suite *const *suites,
               struct error *err)
{
    if (!plan_survey(plan, request, err))
        return false;
    if (request->memory_bytes == 0)
        plan->request.memory_bytes = room_for_a_case();
    if (!select_steps(plan, suites, err))
        return false;
    plan->pace = pace_of_depth(request->depth, samples_in_a_round(plan));
    if (request->repetitions > 0)
        plan->pace.repetitions = request->repetitions;
    return true;
}

void plan_free(struct plan *plan)
{
    free(plan->steps);
    placement_free(&plan->placement);
    if (plan->topology != NULL)
        hwloc_topology_destroy(plan->topology);
    *plan = (struct plan){0};
}
