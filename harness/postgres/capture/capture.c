#include "postgres/capture/capture.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mvcc/xid.h"
#include "postgres/capture/rows.h"
#include "workloads/capture/reader.h"
#include "workloads/snapshot_file.h"

struct checkpoint {
    uint64_t position;
    uint32_t next_xid;
    uint32_t oldest_xid;
    uint32_t next_multi;
    uint32_t next_multi_offset;
};

struct session {
    const struct capture_request *request;
    struct staging staging;
    PGconn *server;
    struct table table;
    struct row_source rows;
    struct snapshot snapshot;
    uint32_t horizon;
    struct checkpoint checkpoint;
    struct segment_needs needs;
    uint64_t visible_rows;
};

static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t server_socket = -1;
static PGcancel *volatile server_cancel;

/* Makes whatever waits for the server fail at once, and the server stop its work. */
static void on_interrupt(int signal_number)
{
    char ignored[256];

    (void)signal_number;
    interrupted = true;
    shutdown(server_socket, SHUT_RDWR);
    if (server_cancel != NULL)
        PQcancel(server_cancel, ignored, sizeof ignored);
}

static void catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = on_interrupt};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    /* These become failed writes, after which we can still clean up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool save_snapshot(void *context, const uint8_t *text, size_t size, struct error *err)
{
    struct session *session = context;

    if (!snapshot_file_parse(&session->snapshot, (const char *)text, size, err))
        return error_locate(err, "the server's snapshot");
    return staging_write(&session->staging, "snapshot", text, size, err);
}

static bool export_snapshot(struct session *session, struct error *err)
{
    return server_stream(session->server,
                         "SELECT pg_read_binary_file('pg_snapshots/' || pg_export_snapshot())", NULL,
                         save_snapshot, session, err);
}

/* Everything that holds back vacuum in this database, our own snapshot included. */
static bool find_horizon(struct session *session, struct error *err)
{
    PGresult *holders =
        server_query(session->server,
                     "SELECT unnest(ARRAY[backend_xid, backend_xmin]) FROM pg_stat_activity"
                     "  WHERE (datname IS NULL OR datname = current_database() OR backend_type = 'walsender')"
                     "  AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)"
                     " UNION SELECT transaction FROM pg_prepared_xacts WHERE database = current_database()"
                     " UNION SELECT xmin FROM pg_replication_slots",
                     NULL, err);

    if (holders == NULL)
        return false;
    session->horizon = session->snapshot.xmin;
    for (int i = 0; i < PQntuples(holders); i++) {
        const uint32_t xid = (uint32_t)strtoul(PQgetvalue(holders, i, 0), NULL, 10);

        if (xid_is_normal(xid) && xid_precedes(xid, session->horizon))
            session->horizon = xid;
    }
    PQclear(holders);
    return true;
}

/* Blocks added after the snapshot hold nothing that it sees. */
static bool choose_blocks(struct session *session, struct error *err)
{
    const struct capture_request *request = session->request;
    PGresult *size =
        server_query(session->server, "SELECT pg_relation_size($1::oid), to_regclass($2) = $1::oid",
                     PARAMETERS(session->table.oid, session->table.name), err);

    if (size == NULL)
        return false;
    const uint64_t blocks = result_number(size, 0) / PAGE_BYTES;
    const bool same_table = PQgetvalue(size, 0, 1)[0] == 't';

    PQclear(size);
    if (!same_table)
        return error_set(err, ERROR_FAILED, "%s was replaced while we waited for its lock; try again",
                         session->table.name);
    if (request->first_block > 0 && request->first_block >= blocks)
        return error_set(err, ERROR_INPUT,
                         "--blocks starts at %" PRIu32 ", but %s has only %" PRIu64 " blocks",
                         request->first_block, session->table.name, blocks);
    session->rows = (struct row_source){
        .server = session->server,
        .table = &session->table,
        .staging = &session->staging,
        .first_block = request->first_block,
        .page_count = (uint32_t)(min_u64(blocks, request->last_block + UINT64_C(1)) - request->first_block),
    };
    return true;
}

static bool read_checkpoint(PGconn *server, struct checkpoint *checkpoint, struct error *err)
{
    PGresult *control =
        server_query(server,
                     "SELECT checkpoint_lsn - '0/0', split_part(next_xid, ':', 2), oldest_xid,"
                     " next_multixact_id, next_multi_offset FROM pg_control_checkpoint()",
                     NULL, err);

    if (control == NULL)
        return false;
    *checkpoint = (struct checkpoint){
        result_number(control, 0), (uint32_t)result_number(control, 1), (uint32_t)result_number(control, 2),
        (uint32_t)result_number(control, 3), (uint32_t)result_number(control, 4)};
    PQclear(control);
    return true;
}

/*
 * The SLRU files are stale until a checkpoint. On a standby CHECKPOINT does nothing unless one of the
 * primary's has been replayed since the last, so there we wait, unless the snapshot is no newer than that.
 */
static bool flush_logs(struct session *session, struct error *err)
{
    struct checkpoint *latest = &session->checkpoint;
    const int patience = session->request->standby_wait_seconds;

    if (!read_checkpoint(session->server, latest, err))
        return false;
    const uint64_t stale_position = latest->position;

    for (int waited = 0;; waited++) {
        if (!server_run(session->server, "CHECKPOINT", err) || !read_checkpoint(session->server, latest, err))
            return false;
        if (latest->position != stale_position || xid_at_or_after(latest->next_xid, session->snapshot.xmax))
            return true;
        if (waited == patience)
            return error_set(err, ERROR_FAILED,
                             "this standby's transaction logs are stale on disk until it has replayed a "
                             "checkpoint; run CHECKPOINT on the primary while capture waits, or raise "
                             "--standby-wait");
        if (waited == 0)
            fprintf(stderr, "Waiting up to %d s for this standby to replay a CHECKPOINT from its primary.\n",
                    patience);
        sleep(1);
    }
}

static bool describe(struct session *session, struct error *err)
{
    /* age() gives the next XID without taking one, on a standby too. */
    PGresult *next =
        server_query(session->server, "SELECT (age('3'::xid) + 3::int8) & 4294967295", NULL, err);
    const struct checkpoint *checkpoint = &session->checkpoint;
    char version[16];
    char ini[256];

    if (next == NULL)
        return false;
    snprintf(version, sizeof version, "%d\n", server_major(session->server));
    snprintf(ini, sizeof ini,
             "format_version = %d\nfirst_block = %" PRIu32 "\nnext_xid = %s\noldest_xid = %" PRIu32
             "\nhorizon = %" PRIu32 "\nnext_multi = %" PRIu32 "\nnext_multi_offset = %" PRIu32 "\n",
             CAPTURE_FORMAT_VERSION, session->rows.first_block, PQgetvalue(next, 0, 0),
             checkpoint->oldest_xid, session->horizon, checkpoint->next_multi, checkpoint->next_multi_offset);
    PQclear(next);
    return staging_write(&session->staging, "PG_VERSION", version, strlen(version), err) &&
           staging_write(&session->staging, "capture.ini", ini, strlen(ini), err);
}

static bool download(struct session *session, struct error *err)
{
    if (!table_find(session->server, session->request->table, &session->table, err))
        return false;
    fprintf(stderr, "Capturing %s.\n" CAPTURE_COST "\n", session->table.name);
    return table_lock(session->server, &session->table, err) && export_snapshot(session, err) &&
           find_horizon(session, err) && choose_blocks(session, err) &&
           rows_copy_pages(&session->rows, &session->snapshot, &session->needs, err) &&
           flush_logs(session, err) && describe(session, err) &&
           segments_copy(&session->needs, &session->snapshot, session->server, &session->staging, err) &&
           rows_copy_visible(&session->rows, &session->visible_rows, err) &&
           server_run(session->server, "ROLLBACK", err);
}

static bool download_until_interrupted(struct session *session, struct error *err)
{
    PGcancel *cancel = PQgetCancel(session->server);

    server_socket = PQsocket(session->server);
    server_cancel = cancel;

    const bool done = !interrupted && download(session, err);

    server_socket = -1;
    server_cancel = NULL;
    PQfreeCancel(cancel);
    return done;
}

static bool check_own_work(const struct session *session, struct error *err)
{
    struct capture capture;
    bool agrees = capture_open(&capture, session->staging.path, err);

    if (agrees) {
        agrees = capture_verify(&capture, err);
        capture_close(&capture);
    }
    if (agrees)
        return true;
    err->kind = ERROR_FAILED;
    return error_locate(err, "the copy does not give the server's answer, so it was removed; %s",
                        session->table.on_standby ? "run CHECKPOINT on the primary and try again"
                                                  : "try again");
}

bool capture_table(const struct capture_request *request, struct capture_totals *totals, struct error *err)
{
    static struct session session;

    session = (struct session){.request = request};
    if (!staging_choose(&session.staging, request->directory, err))
        return false;
    session.server = server_connect(request->conninfo, err);
    if (session.server == NULL)
        return false;
    catch_interrupts();

    const bool staged = staging_begin(&session.staging, err);
    bool done = staged && download_until_interrupted(&session, err);

    PQfinish(session.server);
    snapshot_free(&session.snapshot);
    done = done && check_own_work(&session, err) && !interrupted && staging_publish(&session.staging, err);
    if (done)
        *totals = (struct capture_totals){session.rows.page_count, session.visible_rows};
    else if (staged)
        staging_discard(&session.staging);
    if (!done && interrupted)
        error_format(err, ERROR_FAILED, "interrupted; nothing was saved");
    return done;
}
