#include "suites/xid_load.h"

#include <stdlib.h>

#include "base/random.h"
#include "xid/lease.h"

#define FIRST_XID 1000u
#define LOG_XIDS_A_THREAD (1u << 16)
#define LOG_XIDS_MIN (1u << 20)
#define LOG_XIDS_MAX (1u << 23)
#define VACUUMS_A_RING 4u     /* while XIDs go once round the log */
#define ASSIGNS_A_COMMIT 256u /* the horizon moves only with real commits */

struct xid_client {
    _Alignas(CACHE_ALIGN) struct xact_session *session;
    struct xact_snapshot *snapshot;
    struct rng rng;
    uint64_t newest_xid; /* as of the end of its last pass */
    uint64_t snapshots;
    uint64_t listed;
};

struct xid_load {
    enum xid_steps steps;
    unsigned savepoints;
    uint32_t read_only_share;
    struct xact_manager *manager;
    unsigned threads;
    _Alignas(CACHE_ALIGN) _Atomic uint64_t vacuum_due; /* an XID */
    struct xid_client clients[];
};

static struct xact_config config_for(const struct bench_case *bench, unsigned threads)
{
    const uint64_t xids = max_u64(LOG_XIDS_MIN, min_u64((uint64_t)threads * LOG_XIDS_A_THREAD, LOG_XIDS_MAX));

    return (struct xact_config){.sessions = threads + bench->xid.idle_connections,
                                .max_subxids = bench->xid.savepoints,
                                .log_xids = 1u << log2_ceil(xids),
                                .first_xid = FIRST_XID};
}

uint64_t xid_load_bytes(const struct bench_case *bench, unsigned threads)
{
    const struct xact_config config = config_for(bench, threads);

    return xact_manager_bytes(&config);
}

/* These return the last XID that they drew, 0 if they needed none, or this. */
#define REFUSED UINT64_MAX

ALWAYS_INLINE uint64_t write_and_end(struct xact_session *session, enum xact_status status)
{
    const uint64_t xid = xact_assign(session);

    xact_end(session, status);
    return xid != 0 ? xid : REFUSED;
}

ALWAYS_INLINE uint64_t write_in_savepoints(struct xact_session *session, unsigned count)
{
    uint64_t xid = xact_assign(session);

    for (; count > 0 && xid != 0; count--) {
        xact_savepoint(session);
        xid = xact_assign(session);
        xact_release(session);
    }
    xact_end(session, xid != 0 ? XACT_COMMITTED : XACT_ABORTED);
    return xid != 0 ? xid : REFUSED;
}

/*
 * A snapshot that lists XIDs has already read the state of every other writer. One that does not has put that
 * off until its lookups, so it is charged one for each thread, among the XIDs that leases now hand out.
 */
NEVER_INLINE static void look_up_recent_xids(const struct xid_load *load, struct xid_client *client)
{
    const uint64_t newest = max_u64(client->newest_xid, client->snapshot->xmin);
    const uint32_t recent = (uint32_t)min_u64(newest - FIRST_XID + 1, load->threads * LEASE_XIDS_MAX);

    for (unsigned i = 0; i < load->threads; i++)
        xact_counts_running(load->manager, client->snapshot, newest - rng_below(&client->rng, recent));
}

/* A server copies the snapshot of every query, so the allocator is part of a snapshot's cost. */
ALWAYS_INLINE uint64_t run_with_snapshot(const struct xid_load *load, struct xid_client *client)
{
    struct xact_session *session = client->session;
    uint64_t xid = 0;

    xact_take_snapshot(session, client->snapshot);
    struct xact_snapshot *copy = malloc(xact_snapshot_copy_bytes(client->snapshot));

    if (copy != NULL)
        xact_snapshot_copy(copy, client->snapshot);
    if (!load->manager->design.lists_xids)
        look_up_recent_xids(load, client);
    client->snapshots++;
    client->listed += xact_snapshot_listed(client->snapshot);
    if (load->read_only_share == 0 || !rng_chance(&client->rng, load->read_only_share))
        xid = write_in_savepoints(session, load->savepoints);
    else
        xact_end(session, XACT_COMMITTED);
    xid = copy != NULL ? xid : REFUSED;
    free(copy);
    return xid;
}

static void vacuum(struct xact_manager *manager)
{
    xact_log_truncate(&manager->log, xact_horizon(manager));
}

/* Vacuum is inside the timer: it is what clears the logs, which a server does as it extends them. */
ALWAYS_INLINE unsigned run_transactions(struct xid_load *load, struct xid_client *client, unsigned count,
                                        enum xid_steps steps)
{
    struct xact_session *session = client->session;
    uint64_t newest = 0;

    for (unsigned done = 0; done < count; done++) {
        xact_begin(session);
        const bool discards = steps == XID_ASSIGN && session->local_id % ASSIGNS_A_COMMIT != 0;
        const uint64_t xid = steps == XID_SNAPSHOT
                                 ? run_with_snapshot(load, client)
                                 : write_and_end(session, discards ? XACT_UNRECORDED : XACT_COMMITTED);

        if (UNLIKELY(xid == REFUSED)) {
            sched_yield(); /* whoever holds the horizon may need this CPU */
            vacuum(load->manager);
            return done;
        }
        newest = max_u64(newest, xid);
    }
    client->newest_xid = max_u64(client->newest_xid, newest);
    uint64_t due = load_relaxed(&load->vacuum_due);

    if (newest >= due &&
        atomic_compare_exchange_strong(&load->vacuum_due, &due,
                                       newest + load->manager->config.log_xids / VACUUMS_A_RING))
        vacuum(load->manager);
    return count;
}

uint64_t xid_load_pass(void *load, unsigned thread, unsigned batch)
{
    struct xid_load *self = load;
    struct xid_client *client = &self->clients[thread];

    switch (self->steps) {
    case XID_ASSIGN:
        return run_transactions(self, client, batch, XID_ASSIGN);
    case XID_COMMIT:
        return run_transactions(self, client, batch, XID_COMMIT);
    default:
        return run_transactions(self, client, batch, XID_SNAPSHOT);
    }
}

/* Idle connections have each written once, two vacuums ago. */
static void open_idle_connections(struct xid_load *load, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        write_and_end(xact_session(load->manager, load->threads + i), XACT_COMMITTED);
    vacuum(load->manager);
    vacuum(load->manager);
}

static bool connect_clients(struct xid_load *load, unsigned threads, uint64_t seed)
{
    for (unsigned i = 0; i < threads; i++) {
        load->clients[load->threads++] = (struct xid_client){.session = xact_session(load->manager, i),
                                                             .snapshot = xact_snapshot_create(load->manager),
                                                             .rng = {mix_bits(seed + i)}};
        if (load->clients[i].snapshot == NULL)
            return false;
    }
    return true;
}

struct xid_load *xid_load_create(const struct xact_design *design, const struct bench_case *bench,
                                 unsigned threads, uint64_t seed, struct error *err)
{
    const struct xact_config config = config_for(bench, threads);
    struct xact_manager *manager = xact_manager_create(design, &config, err);

    if (manager == NULL)
        return NULL;
    struct xid_load *load = aligned_alloc(CACHE_ALIGN, sizeof *load + threads * sizeof(struct xid_client));

    if (load == NULL)
        free(manager);
    else
        *load = (struct xid_load){.steps = bench->xid.steps,
                                  .savepoints = bench->xid.savepoints,
                                  .read_only_share = PERCENT(bench->xid.read_only_percent),
                                  .manager = manager};
    if (load == NULL || !connect_clients(load, threads, seed)) {
        xid_load_free(load);
        error_out_of_memory(err);
        return NULL;
    }
    open_idle_connections(load, bench->xid.idle_connections);
    return load;
}

bool xid_load_take_listed(struct xid_load *load, double *mean)
{
    uint64_t snapshots = 0;
    uint64_t listed = 0;

    for (struct xid_client *client = load->clients; client < load->clients + load->threads; client++) {
        snapshots += client->snapshots;
        listed += client->listed;
        client->snapshots = client->listed = 0;
    }
    *mean = (double)listed / (double)max_u64(snapshots, 1);
    return snapshots > 0;
}

void xid_load_free(struct xid_load *load)
{
    if (load == NULL)
        return;
    for (unsigned i = 0; i < load->threads; i++)
        free(load->clients[i].snapshot);
    free(load->manager);
    free(load);
}
