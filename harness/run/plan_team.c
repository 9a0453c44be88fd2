/* Gives a step the team that its plan calls for. */
#include <string.h>

#include "measure/latency.h"
#include "measure/pinned_team.h"
#include "run/plan.h"

#define PROBE_NS 300000

/* Suites whose times hang on how far apart the CPUs are, which a hypervisor can change at any moment. */
static bool is_contended(const struct suite *suite)
{
    return strcmp(suite->name, "xid") == 0 || strcmp(suite->name, "mixed") == 0;
}

static double probe_ns(struct team *team, unsigned partner)
{
    struct sample sample = {0};

    latency_time(team, partner, PROBE_NS, &sample);
    return sample.real_ns;
}

static void mark_rows(const struct step *step, struct measurement *rows, const char *metric, double value)
{
    for (size_t i = 0; i < step->kernel_count; i++)
        sample_set_metric(&rows[i].sample, metric, value);
}

bool plan_time_step(const struct plan *plan, const struct step *step, unsigned repetition,
                    struct measurement *rows, struct error *err)
{
    const bool is_pair = step->bench.threads == THREADS_PAIR;
    const unsigned *cpus = is_pair ? step->bench.pair : plan->placement.cpus;
    const unsigned cpu_count = (unsigned)min_u64(step->threads, plan->placement.count);

    if (step->skipped[0] != '\0')
        return step_time(step, &plan->options, &plan->pace, NULL, repetition, rows, err);
    struct team *team = pinned_team_open(plan->topology, cpus, cpu_count, step->threads, err);

    if (team == NULL)
        return false;
    const bool probes = is_contended(step->suite) && cpu_count > 1;
    const double before_ns = probes ? probe_ns(team, cpu_count - 1) : 0;
    const bool done = step_time(step, &plan->options, &plan->pace, team, repetition, rows, err);

    if (done && probes) {
        mark_rows(step, rows, "probe_before_ns", before_ns);
        mark_rows(step, rows, "probe_after_ns", probe_ns(team, cpu_count - 1));
    }
    if (done && team->oversubscribed)
        mark_rows(step, rows, "oversubscribed", 1);
    pinned_team_close(team);
    return done;
}
