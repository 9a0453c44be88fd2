#include "xid/lease.h"

/* Snapshots list a lease's unused XIDs, so it is sized to last its holder about this many of them. */
#define SNAPSHOTS_A_LEASE 64u
#define XIDS_PER_LINE (CACHE_ALIGN * 4u)

size_t leases_bytes(const struct xact_config *config)
{
    return sizeof(struct leases) + config->sessions * sizeof(struct lease_session *);
}

void leases_start(struct xact_manager *manager)
{
    struct leases *leases = (struct leases *)manager;

    store_relaxed(&leases->next, manager->config.first_xid);
    store_relaxed(&leases->known_xmin, manager->config.first_xid);
}

static void lock_leases(struct leases *leases)
{
    leases_wait_at_gate(leases);
    for (unsigned spins = 0; atomic_fetch_or_explicit(&leases->version, 1, memory_order_acquire) & 1;)
        while (load_relaxed(&leases->version) & 1)
            spin_wait(&spins);
}

static void unlock_leases(struct leases *leases)
{
    RACE_POINT();
    store_release(&leases->version, load_relaxed(&leases->version) + 1);
}

static uint32_t next_size(const struct lease_session *self, bool too_slow)
{
    if (too_slow)
        return self->size / 4;
    if (self->snapshots > SNAPSHOTS_A_LEASE)
        return self->size / 2;
    return self->snapshots <= SNAPSHOTS_A_LEASE / 2 ? self->size * 2 : self->size;
}

/* With the lock held, moves the session's unused part to a new lease. Returns false at the limit. */
static bool carve(struct lease_session *self, uint32_t wanted)
{
    struct leases *leases = leases_of(&self->base);
    const bool crowded = load_relaxed(&leases->holder_count) >= LARGE_LEASE_HOLDERS;
    const uint64_t size =
        min_u64(max_u64(wanted, LEASE_XIDS_MIN), crowded ? LEASE_XIDS_SPILL : LEASE_XIDS_MAX);
    const uint64_t limit = load_acquire(&leases->base.log.limit);
    const uint64_t next = load_relaxed(&leases->next);
    /* A lease that the limit cut short may end inside a byte. */
    const uint64_t start =
        full_xid_at_least(next == leases->base.config.first_xid ? next : round_up(next, LEASE_XIDS_MIN));
    const uint64_t epoch_end = (start | UINT32_MAX) + 1;

    if (start >= limit)
        return false;
    self->size = (uint32_t)size;
    self->snapshots = 0;
    self->next = start;
    self->end = min_u64(round_up(start + size, min_u64(size, XIDS_PER_LINE)), min_u64(limit, epoch_end));
    store_release(&leases->next, self->end);
    RACE_POINT();
    store_release(&self->lease.start, start);
    store_release(&self->lease.end, self->end);
    store_relaxed(&self->recalled, false);
    return true;
}

NEVER_INLINE static uint64_t draw_from_new_lease(struct lease_session *self, enum lease_claim claim)
{
    struct leases *leases = leases_of(&self->base);

    lock_leases(leases);
    const bool granted = carve(self, next_size(self, claim == CLAIM_NONE || load_relaxed(&self->recalled)));

    if (granted)
        store_release(&self->lease.cursor, self->next);
    else
        store_relaxed(&self->claim, claim);
    if (granted && claim == CLAIM_NONE) {
        const unsigned count = load_relaxed(&leases->holder_count);

        store_release(&leases->holders[count], self);
        store_release(&leases->holder_count, count + 1);
    }
    unlock_leases(leases);
    return granted ? self->next++ : 0;
}

uint64_t lease_draw(struct xact_session *session)
{
    struct lease_session *self = (struct lease_session *)session;
    const enum lease_claim claim = atomic_exchange_explicit(&self->claim, CLAIM_BUSY, memory_order_relaxed);

    RACE_POINT();
    if (UNLIKELY(claim == CLAIM_NONE || self->next == self->end || load_relaxed(&self->recalled)))
        return draw_from_new_lease(self, claim);
    return self->next++;
}

/* A transaction's first and last leases show. Any between them hold only its children, found by parent. */
NEVER_INLINE static bool spill(struct lease_session *self)
{
    struct leases *leases = leases_of(&self->base);
    const bool spilled_before = self->base.xid < load_relaxed(&self->lease.start);
    const uint64_t earlier_end = self->end;

    lock_leases(leases);
    const bool granted = carve(self, (uint32_t)max_u64(next_size(self, false), LEASE_XIDS_SPILL));

    if (granted)
        store_release(&self->lease.overflowed, spilled_before);
    if (granted && !spilled_before)
        store_release(&self->lease.earlier_end, earlier_end);
    unlock_leases(leases);
    return granted;
}

uint64_t lease_draw_child(struct xact_session *session, uint64_t parent)
{
    struct lease_session *self = (struct lease_session *)session;

    if (UNLIKELY(self->next == self->end) && !spill(self))
        return 0;
    xact_log_set_parent(&session->manager->log, self->next, parent);
    return self->next++;
}

/* They count as running until their transaction ends, which hides their writes just as well. */
void lease_abort_children(struct xact_session *session, unsigned first_child)
{
    lease_record(session, first_child, XACT_ABORTED);
}

static bool take_back(struct lease_session *holder)
{
    unsigned idle = CLAIM_IDLE;

    RACE_POINT();
    return atomic_compare_exchange_strong_explicit(&holder->claim, &idle, CLAIM_NONE, memory_order_acquire,
                                                   memory_order_relaxed);
}

uint64_t leases_sweep(struct xact_manager *manager)
{
    struct leases *leases = (struct leases *)manager;

    lock_leases(leases);
    const uint64_t next = load_relaxed(&leases->next);
    const unsigned count = load_relaxed(&leases->holder_count);
    /* Many busy holders are that far apart without any of them being slow. */
    const uint64_t lag_max = max_u64(LEASE_LAG_MAX, 4 * LEASE_XIDS_MAX * min_u64(count, LARGE_LEASE_HOLDERS));
    uint64_t oldest = next;
    unsigned kept = 0;

    for (unsigned i = 0; i < count; i++) {
        struct lease_session *holder = load_relaxed(&leases->holders[i]);
        const uint64_t cursor = load_acquire(&holder->lease.cursor);
        const bool used_up = cursor == load_relaxed(&holder->lease.end);
        const bool lags = next - cursor > lag_max;

        if ((lags || cursor == holder->lease.swept_cursor) && take_back(holder))
            continue;
        if (lags)
            store_relaxed(&holder->recalled, true);
        holder->lease.swept_cursor = cursor;
        oldest = used_up ? oldest : min_u64(oldest, cursor);
        store_release(&leases->holders[kept++], holder);
    }
    store_release(&leases->holder_count, kept);
    store_relaxed(&leases->sweeps, load_relaxed(&leases->sweeps) + 1);
    unlock_leases(leases);
    return full_xid_at_least(oldest);
}
