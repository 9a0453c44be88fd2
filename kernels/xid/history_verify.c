#include <inttypes.h>
#include <stdlib.h>

#include "xid/history_notes.h"

#define BROKEN(audit, ...) error_set((audit)->err, ERROR_FAILED, __VA_ARGS__)
/* An idle lease goes on the second sweep that finds it unmoved. */
#define HORIZONS_TO_SETTLE 2u

/* The committed XIDs that one snapshot sees, as bits in the order of audit.writes. */
struct sight {
    size_t count;
    uint64_t *bits;
};

struct audit {
    struct history *history;
    struct error *err;
    struct noted_write *writes; /* by XID */
    size_t write_count;
    struct sight *sights;
    size_t sight_count;
    uint64_t *bits;
    size_t words; /* in each sight */
};

static int by_xid(const void *a, const void *b)
{
    const uint64_t left = ((const struct noted_write *)a)->xid;
    const uint64_t right = ((const struct noted_write *)b)->xid;

    return (left > right) - (left < right);
}

static int by_count(const void *a, const void *b)
{
    const size_t left = ((const struct sight *)a)->count;
    const size_t right = ((const struct sight *)b)->count;

    return (left > right) - (left < right);
}

static const struct noted_write *find_write(const struct audit *audit, uint64_t xid)
{
    const struct noted_write key = {.xid = xid};

    return bsearch(&key, audit->writes, audit->write_count, sizeof key, by_xid);
}

static bool gather(struct audit *audit)
{
    const struct history *history = audit->history;
    size_t writes = 0;
    size_t snapshots = 0;
    bool complete = true;

    for (unsigned i = 0; i < history->plan.players; i++) {
        writes += history->players[i].write_count;
        snapshots += history->players[i].snapshot_count;
        complete &= !history->players[i].out_of_memory;
    }
    if (writes == 0 || snapshots == 0)
        return BROKEN(audit, "the history has %zu XIDs and %zu snapshots, so it shows nothing", writes,
                      snapshots);
    audit->words = writes / 64 + 1;
    audit->writes = calloc(writes, sizeof *audit->writes);
    audit->sights = calloc(snapshots, sizeof *audit->sights);
    audit->bits = calloc(snapshots * audit->words, sizeof *audit->bits);
    if (!complete || audit->writes == NULL || audit->sights == NULL || audit->bits == NULL)
        return BROKEN(audit, "out of memory for a history of %zu snapshots", snapshots);
    for (unsigned i = 0; i < history->plan.players; i++)
        for (size_t n = 0; n < history->players[i].write_count; n++)
            audit->writes[audit->write_count++] = history->players[i].writes[n];
    qsort(audit->writes, writes, sizeof *audit->writes, by_xid);
    return true;
}

static bool check_xids(const struct audit *audit)
{
    for (size_t i = 0; i < audit->write_count; i++) {
        const struct noted_write *write = &audit->writes[i];

        if (i > 0 && write->xid == write[-1].xid)
            return BROKEN(audit, "XID %" PRIu64 " was assigned twice", write->xid);
        if (!xid_is_normal((uint32_t)write->xid) || write->xid < write->top_xid)
            return BROKEN(audit, "XID %" PRIu64 " is special, or comes before its parent", write->xid);
    }
    return true;
}

static bool check_outcomes(const struct audit *audit)
{
    for (size_t i = 0; i < audit->write_count; i++) {
        const struct noted_write *write = &audit->writes[i];

        if (xact_log_status(&audit->history->manager->log, write->xid) !=
            (write->committed ? XACT_COMMITTED : XACT_ABORTED))
            return BROKEN(audit, "clog has the wrong outcome for XID %" PRIu64, write->xid);
    }
    return true;
}

/* Holds what a snapshot answered while it was live against what it answers now. */
static bool check_probes(const struct audit *audit, const struct noted_snapshot *snapshot)
{
    for (const struct probe *probe = snapshot->probes; probe < snapshot->probes + HISTORY_PROBES; probe++) {
        if (probe->xid == 0 || !find_write(audit, probe->xid)->committed)
            continue;
        if (probe->answer == ANSWER_ABORTED)
            return BROKEN(audit, "a snapshot took XID %" PRIu64 " for aborted, and then it committed",
                          probe->xid);
        if (probe->answer != history_ask(audit->history->manager, snapshot->copy, probe->xid))
            return BROKEN(audit, "a snapshot changed its answer for XID %" PRIu64, probe->xid);
    }
    return true;
}

static bool check_sight(struct audit *audit, const struct noted_snapshot *snapshot)
{
    const struct xact_manager *manager = audit->history->manager;
    const uint64_t began = snapshot->player->ticks[snapshot->taking.first];
    const uint64_t returned = snapshot->player->ticks[snapshot->taking.last];
    struct sight *sight = &audit->sights[audit->sight_count];

    sight->bits = audit->bits + audit->sight_count++ * audit->words;
    for (size_t i = 0; i < audit->write_count; i++) {
        const struct noted_write *write = &audit->writes[i];

        if (!write->committed ||
            (write->player == snapshot->player && write->transaction == snapshot->transaction))
            continue;
        const bool seen = !xact_counts_running(manager, snapshot->copy, write->xid);

        if (!seen && write->player->ticks[write->ending.last] <= began)
            return BROKEN(audit, "XID %" PRIu64 " is missing from a snapshot begun after it committed",
                          write->xid);
        if (seen && write->player->ticks[write->ending.first] >= returned)
            return BROKEN(audit, "XID %" PRIu64 " is visible in a snapshot taken before it committed",
                          write->xid);
        if (write->xid != write->top_xid &&
            seen == xact_counts_running(manager, snapshot->copy, write->top_xid))
            return BROKEN(audit, "a snapshot sees only part of transaction %" PRIu64, write->top_xid);
        sight->bits[i / 64] |= (uint64_t)seen << i % 64;
        sight->count += seen;
    }
    return true;
}

/* Snapshots agree on commit order if each sees all that the next smaller one does. */
static bool check_commit_order(const struct audit *audit)
{
    qsort(audit->sights, audit->sight_count, sizeof *audit->sights, by_count);
    for (size_t i = 1; i < audit->sight_count; i++) {
        for (size_t word = 0; word < audit->words; word++) {
            const uint64_t missed = audit->sights[i - 1].bits[word] & ~audit->sights[i].bits[word];

            if (missed != 0)
                return BROKEN(audit, "two snapshots disagree on the commit order of XID %" PRIu64,
                              audit->writes[word * 64 + __builtin_ctzll(missed)].xid);
        }
    }
    return true;
}

/* Whatever ended after a horizon was known, even if it began later too, must not lie before it. */
static bool check_horizon(const struct audit *audit, uint64_t horizon, uint64_t known_by)
{
    for (size_t i = 0; i < audit->write_count && audit->writes[i].xid < horizon; i++)
        if (audit->writes[i].player->ticks[audit->writes[i].ending.first] >= known_by)
            return BROKEN(audit, "horizon %" PRIu64 " passed running XID %" PRIu64, horizon,
                          audit->writes[i].xid);
    for (unsigned i = 0; i < audit->history->plan.players; i++) {
        const struct player *player = &audit->history->players[i];

        for (size_t n = 0; n < player->snapshot_count; n++)
            if (player->ticks[player->snapshots[n].live_until] >= known_by &&
                player->snapshots[n].copy->xmin < horizon)
                return BROKEN(audit, "horizon %" PRIu64 " passed the xmin of a live snapshot, %" PRIu64,
                              horizon, player->snapshots[n].copy->xmin);
    }
    return true;
}

static bool check_player(struct audit *audit, const struct player *player)
{
    for (size_t n = 0; n < player->snapshot_count; n++)
        if (!check_sight(audit, &player->snapshots[n]))
            return false;
    for (size_t n = 0; n < player->horizon_count; n++)
        if (!check_horizon(audit, player->horizons[n].xid, player->ticks[player->horizons[n].known_by]))
            return false;
    return true;
}

static bool check_horizon_catches_up(const struct audit *audit)
{
    const uint64_t newest = audit->writes[audit->write_count - 1].xid;

    for (unsigned i = 0; i < HORIZONS_TO_SETTLE; i++)
        if (xact_horizon(audit->history->manager) > newest)
            return true;
    return BROKEN(audit, "the horizon stays behind XID %" PRIu64 " although nothing is running", newest);
}

bool history_verify(struct history *history, struct error *err)
{
    struct audit audit = {.history = history, .err = err};
    bool sound = gather(&audit) && check_xids(&audit);

    /* Probes come first: a lost row is the plainest account of what went wrong. */
    for (unsigned i = 0; i < history->plan.players; i++)
        for (size_t n = 0; sound && n < history->players[i].snapshot_count; n++)
            sound = check_probes(&audit, &history->players[i].snapshots[n]);
    for (unsigned i = 0; sound && i < history->plan.players; i++)
        sound = check_player(&audit, &history->players[i]);
    sound = sound && check_commit_order(&audit) && check_outcomes(&audit) && check_horizon_catches_up(&audit);
    free(audit.writes);
    free(audit.sights);
    free(audit.bits);
    return sound;
}
