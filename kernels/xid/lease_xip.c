/*
 * `auto`: leases with ordinary xmin, xmax and xip snapshots. A commit writes only lines that its session
 * owns. A snapshot reads the holders' cursors, never the idle connections, and lists what lies after them.
 *
 * Invariant: a snapshot reads every cursor twice, with a full fence between, and stands only if none moved
 * and no lease changed. Fences are totally ordered, and the later snapshot's second reading sees all that the
 * earlier one's first did, so snapshots agree on commit order. With one reading, or no fence, two snapshots
 * could each see a commit that the other missed; their own, still in a store buffer, would be enough.
 * The same fence follows the store of xmin: a horizon that misses that store has read no later cursors.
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

/* One reading of the leases. */
struct view {
    uint64_t version;
    uint64_t cursor_sum; /* cursors only grow, so this changes if any does */
    uint64_t xmin;
    uint64_t xmax;
    unsigned holder_count;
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
    const uint64_t cursor = load_acquire(&lease->cursor);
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

ALWAYS_INLINE struct view read_leases(const struct leases *leases, struct run *runs)
{
    struct view view = {.runs = runs};

    for (unsigned spins = 0; (view.version = load_acquire(&leases->version)) & 1;)
        spin_wait(&spins);
    const uint64_t next = load_acquire(&leases->next);

    view.xmin = view.xmax = full_xid_at_least(next);
    view.holder_count = load_acquire(&leases->holder_count);
    for (unsigned i = 0; i < view.holder_count; i++)
        read_lease(&load_acquire(&leases->holders[i])->lease, next, &view);
    return view;
}

ALWAYS_INLINE bool still_stands(const struct leases *leases, const struct view *view)
{
    uint64_t cursor_sum = 0;

    for (unsigned i = 0; i < view->holder_count; i++)
        cursor_sum += load_acquire(&load_acquire(&leases->holders[i])->lease.cursor);
    return cursor_sum == view->cursor_sum && load_acquire(&leases->version) == view->version;
}

/* Commits wait while the gate is shut, so a snapshot that they keep spoiling does not starve. */
ALWAYS_INLINE struct view settle_view(struct xact_session *session, struct run *runs)
{
    struct leases *leases = leases_of(session);

    for (unsigned tries = 0;; tries++) {
        if (UNLIKELY(tries == TRIES_BEFORE_GATE))
            atomic_fetch_add_explicit(&leases->gate, 1, memory_order_relaxed);
        const struct view view = read_leases(leases, runs);

        RACE_POINT();
        store_release(&session->xmin, view.xmin);
        full_fence();
        if (UNLIKELY(!still_stands(leases, &view)))
            continue;
        if (UNLIKELY(tries >= TRIES_BEFORE_GATE))
            atomic_fetch_sub_explicit(&leases->gate, 1, memory_order_relaxed);
        return view;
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
    const struct view view = settle_view(session, snapshot->room);

    if (view.version != snapshot->stamp[0] || view.cursor_sum != snapshot->stamp[1] || snapshot->xmax == 0) {
        uint32_t *const xip = (uint32_t *)((uint8_t *)snapshot->room + runs_bytes(&session->manager->config));
        uint32_t *past = xip;

        for (size_t i = 0; i < view.run_count; i++)
            past = list_run(past, view.runs[i]);
        snapshot->xids.xip = xip;
        snapshot->xids.xip_count = (size_t)(past - xip);
        snapshot->xids.overflowed = view.overflowed;
        xact_snapshot_set_bounds(snapshot, view.xmin, view.xmax);
        snapshot->stamp[0] = view.version;
        snapshot->stamp[1] = view.cursor_sum;
    }
    self->snapshots++;
    self->lease_reads += view.holder_count;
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
