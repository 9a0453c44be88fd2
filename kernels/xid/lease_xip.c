/*
 * `auto`: leases with ordinary xmin, xmax and xip snapshots. A commit writes only lines that its session
 * owns. A snapshot reads the holders' cursors, never the idle connections, and lists what lies after them.
 *
 * Invariant: a snapshot fences, then reads every cursor twice, and stands only if none moved and no lease
 * changed. So it shows one instant, and snapshots agree on commit order. With one reading, two snapshots
 * could each see a commit that the other missed. So they could without the fence: their own, still in a store
 * buffer. The readings are acquire loads, which suffice because x86-64 and AArch64 show a store to all other
 * cores at once. A bound on xmin is on show before the fence, so a horizon that misses it has read no later
 * cursors.
 */
#include <string.h>

#include "xid/designs.h"
#include "xid/lease.h"

#define TRIES_BEFORE_GATE 4u
#define READS_BETWEEN_SWEEPS 2048u

typedef uint32_t four_xids __attribute__((vector_size(16)));

struct run {
    uint64_t start;
    uint64_t end;
};

/* The first reading: enough to tell whether anything has changed. */
struct glance {
    uint64_t version;
    uint64_t cursor_sum; /* cursors only grow, so this changes if any does */
    unsigned holder_count;
};

/* The second reading. */
struct view {
    uint64_t cursor_sum;
    uint64_t xmin;
    uint64_t xmax;
    bool overflowed;
    size_t run_count;
    struct run *runs;
};

static size_t runs_bytes(const struct xact_config *config)
{
    return config->sessions * sizeof(struct run[2]);
}

static size_t snapshot_room(const struct xact_config *config)
{
    const size_t nominal_xids =
        min_u64(config->sessions, LARGE_LEASE_HOLDERS) * LEASE_XIDS_MAX + config->sessions * LEASE_XIDS_SPILL;

    /* A holder shows up to two leases, each under twice its size. */
    return runs_bytes(config) + 4 * nominal_xids * sizeof(uint32_t) + sizeof(four_xids);
}

static void end(struct xact_session *session, enum xact_status status)
{
    lease_record_tree(session, status);
    leases_wait_at_gate(leases_of(session));
    lease_leave(session);
}

ALWAYS_INLINE void read_lease(const struct lease *lease, uint64_t next, struct view *view)
{
    const uint64_t cursor = lease_cursor(lease);
    struct run run = {load_acquire(&lease->start), load_acquire(&lease->end)};

    RACE_POINT();
    view->cursor_sum += cursor;
    if (cursor == run.end)
        return;
    view->xmin = min_u64(view->xmin, cursor);
    if (UNLIKELY(cursor < run.start)) {
        view->runs[view->run_count++] = (struct run){cursor, load_acquire(&lease->earlier_end)};
        view->overflowed |= load_acquire(&lease->overflowed);
    } else {
        run.start = cursor;
    }
    /* What is left of the newest lease needs no listing. */
    if (run.end == next)
        view->xmax = run.start;
    else
        view->runs[view->run_count++] = run;
}

ALWAYS_INLINE const struct lease *lease_at(const struct leases *leases, unsigned index)
{
    return &load_acquire(&leases->holders[index])->lease;
}

ALWAYS_INLINE struct glance glance_at(const struct leases *leases)
{
    struct glance glance = {0};

    for (unsigned spins = 0; (glance.version = load_acquire(&leases->version)) & 1;)
        spin_wait(&spins);
    glance.holder_count = load_acquire(&leases->holder_count);
    for (unsigned i = 0; i < glance.holder_count; i++) {
        RACE_POINT();
        glance.cursor_sum += lease_cursor(lease_at(leases, i));
    }
    return glance;
}

/* Returns whether all is still as the glance found it. If not, the view is garbage. */
ALWAYS_INLINE bool read_leases(const struct leases *leases, struct glance glance, struct view *view)
{
    const uint64_t next = load_acquire(&leases->next);

    *view =
        (struct view){.xmin = full_xid_at_least(next), .xmax = full_xid_at_least(next), .runs = view->runs};
    for (unsigned i = 0; i < glance.holder_count; i++)
        read_lease(lease_at(leases, i), next, view);
    return view->cursor_sum == glance.cursor_sum && load_acquire(&leases->version) == glance.version;
}

/* Commits wait while the gate is shut, so a snapshot that they keep spoiling does not starve. */
NEVER_INLINE static struct glance read_again(struct leases *leases, struct view *view)
{
    for (unsigned tries = 1;; tries++) {
        if (tries == TRIES_BEFORE_GATE)
            atomic_fetch_add_explicit(&leases->gate, 1, memory_order_relaxed);
        const struct glance glance = glance_at(leases);

        if (!read_leases(leases, glance, view))
            continue;
        if (tries >= TRIES_BEFORE_GATE)
            atomic_fetch_sub_explicit(&leases->gate, 1, memory_order_relaxed);
        return glance;
    }
}

/* May write up to three entries past the run. Returns its end. */
static uint32_t *list_run(uint32_t *xip, struct run run)
{
    uint32_t *const past = xip + (run.end - run.start);

    for (four_xids xids = (four_xids){0, 1, 2, 3} + (uint32_t)run.start; xip < past; xip += 4, xids += 4)
        memcpy(xip, &xids, sizeof xids);
    return past;
}

ALWAYS_INLINE void list_runs(const struct view *view, bool same_leases, uint32_t *xip, struct snapshot *xids)
{
    const struct run *only = view->runs;

    /* Under the same leases, a lone run is the tail of what it was. That is the rule with two writers. */
    if (same_leases && view->run_count == 1 && xids->xip_count > 0 &&
        xids->xip[xids->xip_count - 1] == (uint32_t)(only->end - 1)) {
        xids->xip += xids->xip_count - (only->end - only->start);
        xids->xip_count = only->end - only->start;
        return;
    }
    uint32_t *past = xip;

    for (size_t i = 0; i < view->run_count; i++)
        past = list_run(past, view->runs[i]);
    xids->xip = xip;
    xids->xip_count = (size_t)(past - xip);
}

static void rebuild(struct leases *leases, struct glance glance, struct xact_snapshot *snapshot)
{
    struct view view = {.runs = snapshot->room};

    if (UNLIKELY(!read_leases(leases, glance, &view)))
        glance = read_again(leases, &view);
    list_runs(&view, glance.version + 1 == snapshot->stamp[0],
              (uint32_t *)((uint8_t *)snapshot->room + runs_bytes(&leases->base.config)), &snapshot->xids);
    snapshot->xids.overflowed = view.overflowed;
    xact_snapshot_set_bounds(snapshot, view.xmin, view.xmax);
    snapshot->stamp[0] = glance.version + 1;
    snapshot->stamp[1] = glance.cursor_sum;
}

/* Readers pay for idle leases, so it is they who sweep them up, unless somebody else just has. */
NEVER_INLINE static void sweep_if_due(struct lease_session *self)
{
    const struct leases *leases = leases_of(&self->base);

    if (load_relaxed(&leases->sweeps) == self->sweeps_seen)
        leases_sweep(self->base.manager);
    self->sweeps_seen = load_relaxed(&leases->sweeps);
    self->lease_reads = 0;
}

static void take_snapshot(struct xact_session *session, struct xact_snapshot *snapshot)
{
    struct lease_session *self = (struct lease_session *)session;
    struct leases *leases = leases_of(session);

    store_release(&session->xmin, max_u64(snapshot->xmin, load_acquire(&leases->known_xmin)));
    full_fence();
    const struct glance glance = glance_at(leases);

    /* If nothing has moved since the last snapshot, that one was the first reading. A new one's stamp is 0.
     */
    if (glance.version + 1 != snapshot->stamp[0] || glance.cursor_sum != snapshot->stamp[1])
        rebuild(leases, glance, snapshot);
    RACE_POINT();
    store_release(&session->xmin, snapshot->xmin);
    self->snapshots++;
    self->lease_reads += glance.holder_count;
    if (UNLIKELY(self->lease_reads >= READS_BETWEEN_SWEEPS))
        sweep_if_due(self);
}

const struct xact_design THIS_BUILD(xact_lease_xip) = {
    .lists_xids = true,
    .session_bytes = sizeof(struct lease_session),
    .manager_bytes = leases_bytes,
    .snapshot_room = snapshot_room,
    .start = leases_start,
    .draw = lease_draw,
    .draw_child = lease_draw_child,
    .abort_children = lease_abort_children,
    .end = end,
    .take_snapshot = take_snapshot,
    .counts_running = xact_listed_as_running,
    .oldest_running = leases_sweep,
};
