#include <stdlib.h>
#include <string.h>

#include "lock/race.h"
#include "xid/history_notes.h"

#define STEPS_MAX 6u
#define BURST_SUBXIDS 150u /* enough to overflow every design's list */
#define TRANSACTIONS_A_BURST 32u
#define SUBXIDS_MAX (BURST_SUBXIDS + STEPS_MAX)
#define TICKS_A_STEP 2u

static size_t writes_max(unsigned transactions)
{
    return (size_t)transactions * (STEPS_MAX + 2) + (transactions / TRANSACTIONS_A_BURST + 1) * BURST_SUBXIDS;
}

static bool seat_player(struct history *history, unsigned index)
{
    struct player *player = &history->players[index];
    const size_t steps = (size_t)history->plan.transactions * (STEPS_MAX + 1);

    player->history = history;
    player->session = xact_session(history->manager, index);
    player->rng.state = mix_bits(history->plan.seed + index);
    player->snapshot = xact_snapshot_create(history->manager);
    player->ticks = calloc(steps * TICKS_A_STEP + 2, sizeof *player->ticks);
    player->writes = calloc(writes_max(history->plan.transactions), sizeof *player->writes);
    player->snapshots = calloc(steps, sizeof *player->snapshots);
    player->horizons = calloc(steps, sizeof *player->horizons);
    return player->snapshot != NULL && player->ticks != NULL && player->writes != NULL &&
           player->snapshots != NULL && player->horizons != NULL;
}

struct history *history_create(const struct history_plan *plan, struct error *err)
{
    /* Twice what could be written, for the XIDs that leases waste. */
    const uint64_t xids = XACT_LOG_XIDS_MIN + 2 * writes_max(plan->transactions) * plan->players;
    const struct xact_config config = {.sessions = plan->players,
                                       .max_subxids = SUBXIDS_MAX,
                                       .log_xids = 1u << log2_ceil(min_u64(xids, XACT_LOG_XIDS_MAX)),
                                       .first_xid = plan->first_xid};
    struct xact_manager *manager = xact_manager_create(plan->design, &config, err);

    if (manager == NULL)
        return NULL;
    const size_t bytes = sizeof(struct history) + plan->players * sizeof(struct player);
    struct history *history = aligned_alloc(CACHE_ALIGN, bytes);
    bool seated = history != NULL;

    if (seated) {
        memset(history, 0, bytes);
        history->plan = *plan;
        history->manager = manager;
    } else {
        free(manager);
    }
    for (unsigned i = 0; seated && i < plan->players; i++)
        seated = seat_player(history, i);
    if (seated)
        return history;
    history_free(history);
    error_format(err, ERROR_FAILED, "out of memory for a history of %u players", plan->players);
    return NULL;
}

void history_free(struct history *history)
{
    if (history == NULL)
        return;
    for (unsigned i = 0; i < history->plan.players; i++) {
        struct player *player = &history->players[i];

        for (size_t n = 0; n < player->snapshot_count; n++)
            free(player->snapshots[n].copy);
        free(player->snapshot);
        free(player->ticks);
        free(player->writes);
        free(player->snapshots);
        free(player->horizons);
    }
    free(history->manager);
    free(history);
}

static void tick(struct player *player)
{
    player->ticks[player->tick_count++] =
        atomic_fetch_add_explicit(&player->history->clock, 1, memory_order_acq_rel);
}

/* Both return a tick number. Stretches of transactions go by with no tick at all. */
static uint32_t tick_before(struct player *player)
{
    if (player->transaction / 8 % 4 != 3)
        tick(player);
    return player->tick_count - 1;
}

static uint32_t tick_after(struct player *player)
{
    const uint32_t number = player->tick_count;

    tick_before(player);
    return number;
}

static void write_row(struct player *player)
{
    const struct xact_session *session = player->session;
    const bool had_xid = session->xid != 0;
    const unsigned old_children = session->child_count;
    const uint64_t xid = xact_assign(player->session);
    struct noted_write write = {session->xid, session->xid, player, player->transaction, false, {0, 0}};

    if (!had_xid && session->xid != 0)
        player->writes[player->write_count++] = write;
    for (unsigned i = old_children; i < session->child_count; i++) {
        write.xid = session->children[i];
        player->writes[player->write_count++] = write;
    }
    if (xid != 0)
        store_release(&player->shown_xid, xid);
}

/* Notes the end of the transaction's XIDs from `first` on, apart from those that have ended already. */
static void note_ending(struct player *player, uint64_t first, bool committed, struct span ending)
{
    for (size_t i = player->write_count; i-- > 0;) {
        struct noted_write *write = &player->writes[i];

        if (write->transaction != player->transaction || write->xid < first)
            return;
        if (write->ending.last == 0) {
            write->committed = committed;
            write->ending = ending;
        }
    }
}

static void roll_back(struct player *player)
{
    const uint64_t first = player->session->savepoints[player->session->depth - 1].xid;
    const uint32_t began = tick_before(player);

    xact_roll_back(player->session);
    if (first != 0)
        note_ending(player, first, false, (struct span){began, tick_after(player)});
}

static void probe_others(struct player *player, struct probe *probes)
{
    const struct history *history = player->history;

    for (unsigned i = 0; i < HISTORY_PROBES / 2; i++) {
        const struct player *other = &history->players[rng_below(&player->rng, history->plan.players)];
        const uint64_t xid = load_acquire(&other->shown_xid);

        if (other != player && xid != 0)
            probes[i] = (struct probe){xid, history_ask(history->manager, player->snapshot, xid)};
    }
}

/* Returns the number of the tick before the call that is about to end the live snapshot. */
static uint32_t retire_snapshot(struct player *player)
{
    if (player->live == NULL)
        return tick_before(player);
    struct noted_snapshot *noted = player->live;

    probe_others(player, noted->probes + HISTORY_PROBES / 2);
    player->live = NULL;
    return noted->live_until = tick_before(player);
}

static void take_snapshot(struct player *player)
{
    struct noted_snapshot noted = {.player = player, .transaction = player->transaction};

    noted.taking.first = retire_snapshot(player);
    xact_take_snapshot(player->session, player->snapshot);
    noted.taking.last = tick_after(player);
    probe_others(player, noted.probes);
    noted.copy = malloc(xact_snapshot_copy_bytes(player->snapshot));
    if (noted.copy == NULL) {
        player->out_of_memory = true;
        return;
    }
    xact_snapshot_copy(noted.copy, player->snapshot);
    player->live = &player->snapshots[player->snapshot_count++];
    *player->live = noted;
}

static void ask_horizon(struct player *player)
{
    struct noted_horizon *noted = &player->horizons[player->horizon_count++];

    noted->xid = xact_horizon(player->history->manager);
    noted->known_by = tick_after(player);
}

static void play_step(struct player *player)
{
    const unsigned choice = rng_below(&player->rng, 16);

    if (choice < 6)
        take_snapshot(player);
    else if (choice < 10)
        write_row(player);
    else if (choice < 12)
        ask_horizon(player);
    else if (player->session->depth == 0 || choice == 12)
        xact_savepoint(player->session);
    else if (choice == 13)
        xact_release(player->session);
    else
        roll_back(player);
    RACE_POINT();
}

static void write_burst(struct player *player)
{
    for (unsigned left = 1 + rng_below(&player->rng, BURST_SUBXIDS); left > 0; left--) {
        xact_savepoint(player->session);
        write_row(player);
        xact_release(player->session);
    }
}

static void play_transaction(struct player *player)
{
    const bool commits = rng_chance(&player->rng, PERCENT(90));

    xact_begin(player->session);
    if ((player->transaction + player->session->index * 5) % TRANSACTIONS_A_BURST == 1)
        write_burst(player);
    for (unsigned left = rng_below(&player->rng, STEPS_MAX + 1); left > 0; left--)
        play_step(player);
    if (rng_chance(&player->rng, PERCENT(70)))
        write_row(player);

    const uint32_t began = retire_snapshot(player);

    xact_end(player->session, commits ? XACT_COMMITTED : XACT_ABORTED);
    note_ending(player, 0, commits, (struct span){began, tick_after(player)});
    RACE_POINT();
}

void history_play(void *history, unsigned player)
{
    struct history *shared = history;
    struct player *self = &shared->players[player];

    atomic_fetch_add(&shared->arrived, 1);
    for (unsigned spins = 0; load_relaxed(&shared->arrived) < shared->plan.players;)
        spin_wait(&spins);
    tick(self);
    for (; self->transaction < shared->plan.transactions; self->transaction++)
        play_transaction(self);
    tick(self);
}
