/* A team of real threads. Its maker is member 0, and is the one who runs jobs on it and closes it. */
#pragma once

#include "measure/team.h"
#include "measure/topology.h"

/*
 * Member i goes to cpus[i % cpu_count] and allocates from a jemalloc arena of its own. Under a topology that
 * is not this system's, nobody is pinned. A process has one team at a time. NULL on failure.
 */
struct team *pinned_team_open(hwloc_topology_t topology, const unsigned *cpus, unsigned cpu_count,
                              unsigned size, struct error *err);

/* Gives the maker its old CPUs back, and freed memory to the system. Takes NULL too. */
void pinned_team_close(struct team *team);

#define TEAM_SIZE_MAX LINUX_CPUS_MAX
#define MEMBER_STACK_BYTES (2u << 20)
