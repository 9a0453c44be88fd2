#include "measure/team.h"

#include <sched.h>

static void run_on_caller(__attribute__((unused)) struct team *team, team_job_fn *job, void *context)
{
    job(context, 0);
}

struct team team_of_caller(void)
{
    static _Thread_local unsigned cpu;

    getcpu(&cpu, NULL);
    return (struct team){.size = 1, .cpus = &cpu, .run = run_on_caller};
}
