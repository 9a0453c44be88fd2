#include "measure/pinned_team.h"

#include <jemalloc/jemalloc.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "measure/clock.h"

/* Long enough to bridge two samples, after which a waiting member gives up its CPU. */
#define SPIN_NS 50000

/* Unmaps what is purged, so that one case's address space does not count against `ulimit -v` in the next. */
__attribute__((visibility("default"))) const char *malloc_conf = "retain:false";

/* jemalloc's arenas are never destroyed, so each team takes over those of the last. 0 means not made yet. */
static unsigned member_arenas[TEAM_SIZE_MAX];

struct member {
    struct pinned_team *team;
    pthread_t thread;
    unsigned old_arena;
};

struct pinned_team {
    struct team team;
    hwloc_topology_t topology;
    hwloc_cpuset_t old_cpus; /* the maker's */
    unsigned *cpus;
    struct member *members;
    unsigned started; /* members that exist */

    team_job_fn *job; /* NULL tells the members to leave */
    void *context;
    atomic_flag failed; /* whoever sets it first writes the error */
    struct error error;

    _Alignas(CACHE_ALIGN) atomic_uint posted;   /* jobs so far */
    _Alignas(CACHE_ALIGN) atomic_uint awake;    /* members ready for this job */
    _Alignas(CACHE_ALIGN) atomic_uint finished; /* members done with it */
};

/* Waits for *word to reach `wanted`. Those who sleep are woken by wake_all(); the others only yield. */
static void await(const struct pinned_team *team, atomic_uint *word, unsigned wanted, bool sleeps)
{
    const uint64_t patience = team->team.oversubscribed ? 0 : clock_now_ns() + SPIN_NS;

    for (unsigned seen; (seen = atomic_load(word)) != wanted;) {
        if (clock_now_ns() < patience)
            continue;
        if (sleeps)
            syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        else
            sched_yield();
    }
}

static void wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Waking takes each member a different time, so nobody begins until all are awake. */
static void take_part(struct pinned_team *team, unsigned member)
{
    const unsigned size = team->started;

    atomic_fetch_add(&team->awake, 1);
    await(team, &team->awake, size, false);
    team->job(team->context, member);
    if (atomic_fetch_add(&team->finished, 1) + 1 == size && member != 0)
        wake_all(&team->finished);
}

static void post(struct pinned_team *team, team_job_fn *job, void *context)
{
    team->job = job;
    team->context = context;
    atomic_store(&team->awake, 0);
    atomic_store(&team->finished, 0);
    atomic_fetch_add(&team->posted, 1);
    if (team->started > 1)
        wake_all(&team->posted);
}

static void run_job(struct team *face, team_job_fn *job, void *context)
{
    struct pinned_team *team = (struct pinned_team *)face;

    post(team, job, context);
    take_part(team, 0);
    await(team, &team->finished, team->started, true);
}

static void *serve(void *argument)
{
    struct member *self = argument;
    struct pinned_team *team = self->team;

    for (unsigned turn = 1;; turn++) {
        await(team, &team->posted, turn, true);
        if (team->job == NULL)
            return NULL;
        take_part(team, (unsigned)(self - team->members));
    }
}

/* An unpinned run would still give plausible numbers, so the kernel is asked where the thread may now run. */
static bool pin_self(hwloc_topology_t topology, unsigned cpu, struct error *err)
{
    hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(topology, cpu);

    if (pu == NULL || hwloc_set_cpubind(topology, pu->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        return error_set(err, ERROR_FAILED,
                         "cannot pin a thread to CPU %u: it is offline or not allowed here", cpu);
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    const bool pinned = mask != NULL && affinity_read(mask, err) && hwloc_bitmap_isequal(mask, pu->cpuset);

    hwloc_bitmap_free(mask);
    return pinned || error_set(err, ERROR_FAILED, "pinning a thread to CPU %u did not take effect", cpu);
}

/* The thread's cache may hold blocks of the arena that it leaves. */
static bool enter_arena(unsigned arena, unsigned *old_arena)
{
    size_t size = sizeof *old_arena;

    mallctl("thread.tcache.flush", NULL, NULL, NULL, 0);
    return mallctl("thread.arena", old_arena, &size, &arena, sizeof arena) == 0;
}

static bool enter_own_arena(unsigned member, unsigned *old_arena, struct error *err)
{
    unsigned *arena = &member_arenas[member];
    size_t size = sizeof *arena;

    if ((*arena == 0 && mallctl("arenas.create", arena, &size, NULL, 0) != 0) ||
        !enter_arena(*arena, old_arena))
        return error_set(err, ERROR_FAILED, "jemalloc cannot give thread %u an arena", member + 1);
    return true;
}

static void settle(void *context, unsigned member)
{
    struct pinned_team *team = context;
    const bool pins = hwloc_topology_is_thissystem(team->topology);
    struct error err;

    if ((pins && !pin_self(team->topology, team->cpus[member], &err)) ||
        !enter_own_arena(member, &team->members[member].old_arena, &err))
        if (!atomic_flag_test_and_set(&team->failed))
            team->error = err;
}

static bool start_members(struct pinned_team *team, struct error *err)
{
    pthread_attr_t attributes;
    int status = 0;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MEMBER_STACK_BYTES);
    while (team->started < team->team.size && status == 0) {
        struct member *member = &team->members[team->started];

        member->team = team;
        status = pthread_create(&member->thread, &attributes, serve, member);
        team->started += status == 0;
    }
    pthread_attr_destroy(&attributes);
    if (status != 0)
        return error_set(err, ERROR_FAILED, "cannot start thread %u of %u: %s; ask for fewer with --threads",
                         team->started + 1, team->team.size, strerror(status));
    run_job(&team->team, settle, team);
    if (team->error.kind != ERROR_NONE)
        *err = team->error;
    return team->error.kind == ERROR_NONE;
}

static void free_team(struct pinned_team *team)
{
    hwloc_bitmap_free(team->old_cpus);
    free(team->cpus);
    free(team->members);
    free(team);
}

static struct pinned_team *allocate_team(hwloc_topology_t topology, unsigned size)
{
    struct pinned_team *team = aligned_alloc(CACHE_ALIGN, sizeof *team);

    if (team == NULL)
        return NULL;
    *team = (struct pinned_team){.topology = topology,
                                 .old_cpus = hwloc_bitmap_alloc(),
                                 .cpus = calloc(size, sizeof *team->cpus),
                                 .members = calloc(size, sizeof *team->members),
                                 .started = 1,
                                 .failed = ATOMIC_FLAG_INIT};
    if (team->old_cpus == NULL || team->cpus == NULL || team->members == NULL) {
        free_team(team);
        return NULL;
    }
    return team;
}

struct team *pinned_team_open(hwloc_topology_t topology, const unsigned *cpus, unsigned cpu_count,
                              unsigned size, struct error *err)
{
    struct pinned_team *team = allocate_team(topology, size);

    if (team == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    team->team =
        (struct team){.size = size, .cpus = team->cpus, .oversubscribed = size > cpu_count, .run = run_job};
    for (unsigned i = 0; i < size; i++)
        team->cpus[i] = cpus[i % cpu_count];
    if (!affinity_read(team->old_cpus, err) || !start_members(team, err)) {
        pinned_team_close(&team->team);
        return NULL;
    }
    return &team->team;
}

void pinned_team_close(struct team *face)
{
    struct pinned_team *team = (struct pinned_team *)face;
    char purge[32];
    unsigned own_arena;

    if (team == NULL)
        return;
    post(team, NULL, NULL);
    for (unsigned i = 1; i < team->started; i++)
        pthread_join(team->members[i].thread, NULL);
    enter_arena(team->members[0].old_arena, &own_arena);
    hwloc_set_cpubind(team->topology, team->old_cpus, HWLOC_CPUBIND_THREAD);
    /* The next team's member may be on another node, and must be the first to touch its pages. */
    snprintf(purge, sizeof purge, "arena.%u.purge", MALLCTL_ARENAS_ALL);
    mallctl(purge, NULL, NULL, NULL, 0);
    free_team(team);
}
