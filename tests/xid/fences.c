/*
 * Shows that the leases' fences are needed, and are enough for a few races, on CPUs that buffer stores as
 * x86-64 does. Real CPUs empty their buffers too soon for a test to rely on, so two are simulated on one
 * thread. One CPU runs its part of a race, and is interrupted at each atomic access in turn while the other
 * runs its part.
 */
#include <linux/membarrier.h>
#include <stdlib.h>
#include <string.h>

#include "store_buffers.h"
#include "unit.h"
#include "xid/kernel.h"

#define BUFFER_ENTRIES 64u
#define FENCES 6u /* five calls of full_fence(), and membarrier */
#define COMMITS_FOR_LARGE_LEASE 600u

enum membarrier_support {
    MEMBARRIER_WORKS,
    MEMBARRIER_FORBIDDEN,
    MEMBARRIER_FAILS_AFTER_REGISTERING,
    MEMBARRIER_SUPPORT_COUNT,
};

/* CPU i uses session i. */
struct race_state {
    struct xact_manager *manager;
    struct xact_snapshot *snapshots[2];
    uint64_t xids[2];
    uint64_t horizon;
};

struct race {
    const char *name;
    void (*set_up)(struct race_state *state);
    void (*run)(struct race_state *state, unsigned cpu);
    bool (*ended_well)(const struct race_state *state);
};

struct schedule {
    unsigned first_cpu;
    unsigned switch_at;     /* how many accesses the first CPU makes before the second runs */
    unsigned flushing_cpus; /* a bit for each CPU that empties its buffer when the other takes over */
};

struct store_buffer {
    unsigned count;
    struct {
        void *to;
        uint64_t value;
        size_t bytes;
    } entries[BUFFER_ENTRIES];
};

static struct {
    const struct race *race; /* NULL outside a race, when stores go straight to memory */
    struct race_state state;
    struct schedule schedule;
    unsigned cpu;
    unsigned accesses;
    struct store_buffer buffers[2];
    jmp_buf blocked;
} machine;

static enum membarrier_support membarrier_support;

/* The places that have fenced so far. */
static struct {
    const char *file;
    int line;
} fences[FENCES];
static unsigned fence_count;
static unsigned removed_fence = FENCES;

static void flush(unsigned cpu)
{
    struct store_buffer *buffer = &machine.buffers[cpu];

    for (unsigned i = 0; i < buffer->count; i++)
        memcpy(buffer->entries[i].to, &buffer->entries[i].value, buffer->entries[i].bytes);
    buffer->count = 0;
}

static void switch_cpu(void)
{
    if (machine.schedule.flushing_cpus >> machine.cpu & 1)
        flush(machine.cpu);
    machine.cpu = !machine.cpu;
}

static void run_second_cpu(void)
{
    switch_cpu();
    machine.race->run(&machine.state, machine.cpu);
    switch_cpu();
}

static void before_access(void)
{
    if (machine.race != NULL && machine.cpu == machine.schedule.first_cpu &&
        machine.accesses++ == machine.schedule.switch_at)
        run_second_cpu();
}

void *simulated_load(void *value, const void *from, size_t bytes)
{
    before_access();
    const struct store_buffer *buffer = &machine.buffers[machine.cpu];
    const void *newest = from;

    for (unsigned i = 0; i < buffer->count; i++)
        if (buffer->entries[i].to == from)
            newest = &buffer->entries[i].value;
    return memcpy(value, newest, bytes);
}

void simulated_store(void *to, const void *value, size_t bytes)
{
    before_access();
    struct store_buffer *buffer = &machine.buffers[machine.cpu];

    assert_true(buffer->count < BUFFER_ENTRIES);
    buffer->entries[buffer->count].to = to;
    buffer->entries[buffer->count].bytes = bytes;
    memcpy(&buffer->entries[buffer->count++].value, value, bytes);
    if (machine.race == NULL)
        flush(machine.cpu);
}

void simulated_bus_lock(void)
{
    before_access();
    flush(machine.cpu);
}

static bool is_removed(const char *file, int line)
{
    unsigned i = 0;

    while (i < fence_count && (fences[i].line != line || strcmp(fences[i].file, file) != 0))
        i++;
    assert_true(i < FENCES);
    fences[i].file = file;
    fences[i].line = line;
    fence_count += i == fence_count;
    return i == removed_fence;
}

void simulated_fence(const char *file, int line)
{
    if (!is_removed(file, line))
        simulated_bus_lock();
}

long simulated_membarrier(int command)
{
    if (command == MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
        return membarrier_support == MEMBARRIER_FORBIDDEN ? -1 : 0;
    assert_int_not_equal(membarrier_support, MEMBARRIER_FORBIDDEN);
    if (membarrier_support != MEMBARRIER_WORKS)
        return -1;
    if (!is_removed("membarrier", 0)) {
        simulated_bus_lock();
        flush(!machine.cpu);
    }
    return 0;
}

/* If the other CPU has no store left that could end the wait, the schedule cannot happen. */
void simulated_spin(void)
{
    if (machine.buffers[!machine.cpu].count == 0) {
        assert_int_not_equal(machine.cpu, machine.schedule.first_cpu);
        longjmp(machine.blocked, 1);
    }
    flush(!machine.cpu);
}

/* Returns false if the schedule cannot happen. */
static bool run_both_cpus(void)
{
    if (setjmp(machine.blocked) != 0)
        return false;
    machine.race->run(&machine.state, machine.cpu);
    if (machine.accesses <= machine.schedule.switch_at)
        run_second_cpu();
    return true;
}

static bool ends_well(const struct race *race, const struct xact_design *design, struct schedule schedule)
{
    const struct xact_config config = {.sessions = 2, .log_xids = XACT_LOG_XIDS_MIN, .first_xid = 1000};
    struct error err;
    struct xact_manager *manager = xact_manager_create(design, &config, &err);

    assert_non_null(manager);
    machine.state = (struct race_state){
        .manager = manager, .snapshots = {xact_snapshot_create(manager), xact_snapshot_create(manager)}};
    race->set_up(&machine.state);
    machine.race = race;
    machine.schedule = schedule;
    machine.cpu = schedule.first_cpu;
    machine.accesses = 0;
    const bool possible = run_both_cpus();

    machine.race = NULL;
    flush(0);
    flush(1);
    const bool well = !possible || race->ended_well(&machine.state);

    free(machine.state.snapshots[0]);
    free(machine.state.snapshots[1]);
    free(manager);
    return well;
}

static bool always_ends_well(const struct race *race, const struct xact_design *design)
{
    for (unsigned choice = 0; choice < 8; choice++) {
        struct schedule schedule = {.first_cpu = choice % 2, .flushing_cpus = choice / 2};

        do {
            if (!ends_well(race, design, schedule))
                return false;
        } while (schedule.switch_at++ < machine.accesses);
    }
    return true;
}

/* Leaves session 0 with a lease that the next horizon will reclaim. */
static void hold_small_idle_lease(struct race_state *state)
{
    xact_assign(xact_session(state->manager, 0));
    xact_end(xact_session(state->manager, 0), XACT_COMMITTED);
    xact_horizon(state->manager);
}

static void hold_large_idle_lease(struct race_state *state)
{
    for (unsigned i = 0; i < COMMITS_FOR_LARGE_LEASE; i++) {
        xact_assign(xact_session(state->manager, 0));
        xact_end(xact_session(state->manager, 0), XACT_COMMITTED);
    }
    xact_horizon(state->manager);
}

static void assign_or_reclaim(struct race_state *state, unsigned cpu)
{
    if (cpu == 0)
        state->xids[0] = xact_assign(xact_session(state->manager, 0));
    else
        state->horizon = xact_horizon(state->manager);
}

static bool horizon_respects_xid(const struct race_state *state)
{
    return state->horizon <= state->xids[0];
}

static void start_second_writer(struct race_state *state)
{
    state->xids[1] = xact_assign(xact_session(state->manager, 1));
}

static void snapshot_or_move_horizon(struct race_state *state, unsigned cpu)
{
    if (cpu == 0) {
        xact_take_snapshot(xact_session(state->manager, 0), state->snapshots[0]);
        return;
    }
    xact_end(xact_session(state->manager, 1), XACT_COMMITTED);
    state->horizon = xact_horizon(state->manager);
}

static bool horizon_respects_snapshot(const struct race_state *state)
{
    return state->horizon <= state->snapshots[0]->xmin;
}

static void start_both_writers(struct race_state *state)
{
    state->xids[0] = xact_assign(xact_session(state->manager, 0));
    start_second_writer(state);
}

static void commit_then_snapshot(struct race_state *state, unsigned cpu)
{
    xact_end(xact_session(state->manager, cpu), XACT_COMMITTED);
    xact_take_snapshot(xact_session(state->manager, cpu), state->snapshots[cpu]);
}

static bool one_commit_came_first(const struct race_state *state)
{
    return !xact_counts_running(state->manager, state->snapshots[0], state->xids[1]) ||
           !xact_counts_running(state->manager, state->snapshots[1], state->xids[0]);
}

/* The name of a race that can end badly, or NULL. */
static const char *find_bad_race(void)
{
    static const struct race races[] = {
        {"reclaiming a small lease", hold_small_idle_lease, assign_or_reclaim, horizon_respects_xid},
        {"reclaiming a large lease", hold_large_idle_lease, assign_or_reclaim, horizon_respects_xid},
        {"a snapshot and a horizon", start_second_writer, snapshot_or_move_horizon,
         horizon_respects_snapshot},
        {"two commits and snapshots", start_both_writers, commit_then_snapshot, one_commit_came_first},
    };

    for (const struct race *race = races; race < races + COUNT_OF(races); race++)
        if (!always_ends_well(race, xact_design_named("auto")) ||
            !always_ends_well(race, xact_design_named("lease-csn")))
            return race->name;
    return NULL;
}

UNIT_TEST(the_fences_suffice_with_and_without_membarrier)
{
    for (membarrier_support = 0; membarrier_support < MEMBARRIER_SUPPORT_COUNT; membarrier_support++) {
        const char *bad = find_bad_race();

        if (bad != NULL)
            fail_msg("%s can end badly, with membarrier support %d", bad, membarrier_support);
    }
}

UNIT_TEST(an_idle_lease_is_reclaimed_unless_membarrier_fails)
{
    const struct race race = {"", hold_large_idle_lease, assign_or_reclaim, horizon_respects_xid};
    const struct schedule horizon_first = {.first_cpu = 1, .switch_at = UINT32_MAX};

    for (membarrier_support = 0; membarrier_support < MEMBARRIER_SUPPORT_COUNT; membarrier_support++) {
        assert_true(ends_well(&race, xact_design_named("auto"), horizon_first));
        assert_int_equal(machine.state.horizon > 1000 + COMMITS_FOR_LARGE_LEASE,
                         membarrier_support != MEMBARRIER_FAILS_AFTER_REGISTERING);
    }
}

UNIT_TEST(each_fence_is_needed)
{
    membarrier_support = MEMBARRIER_WORKS;
    assert_null(find_bad_race());
    assert_int_equal(fence_count, FENCES);
    for (removed_fence = 0; removed_fence < FENCES; removed_fence++)
        if (find_bad_race() == NULL)
            fail_msg("no race needs the fence at %s:%d", fences[removed_fence].file,
                     fences[removed_fence].line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fences_suffice_with_and_without_membarrier),
        cmocka_unit_test(an_idle_lease_is_reclaimed_unless_membarrier_fails),
        cmocka_unit_test(each_fence_is_needed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
