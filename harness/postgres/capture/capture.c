#include "postgres/capture/capture.h"

#include <inttypes.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "common/interrupt.h"
#include "mvcc/xid.h"
#include "postgres/capture/checkpoint.h"
#include "postgres/capture/describe.h"
#include "postgres/capture/rows.h"
#include "workloads/capture/reader.h"
#include "workloads/snapshot_file.h"

struct session {
    const struct capture_request *request;
    struct staging staging;
    struct connection connection;
    struct table table;
    struct table_lock lock;
    struct block_range range;
    struct snapshot snapshot;
    struct capture_facts facts;
    uint32_t horizon;
    struct checkpoint checkpoint;
    struct segment_needs needs;
    uint64_t visible_rows;
};

static volatile sig_atomic_t server_socket = -1;
static PGcancel *volatile server_cancel;

/*
 * Stops the server's work, and makes whatever waits for it fail at once. In the other order, a pooler would
 * no longer know whose work to cancel.
 */
static void on_interrupt(void)
{
    char ignored[256];

    if (server_cancel != NULL)
        PQcancel(server_cancel, ignored, sizeof ignored);
    shutdown(server_socket, SHUT_RDWR);
}

static bool is_utf8(const char *text)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

    if (utf8 == NULL)
        return true;
    const locale_t earlier = uselocale(utf8);
    const bool valid = mbstowcs(NULL, text, 0) != (size_t)-1;

    uselocale(earlier);
    freelocale(utf8);
    return valid;
}

/* By default the server takes names to be in its own encoding, but nearly every terminal uses UTF-8. */
static bool should_use_utf8(const PGconn *server, const char *table)
{
    const char *ours = PQparameterStatus(server, "client_encoding");
    const char *its = PQparameterStatus(server, "server_encoding");

    return ours != NULL && its != NULL && strcmp(ours, its) == 0 && strcmp(its, "SQL_ASCII") != 0 &&
           strcmp(its, "MULE_INTERNAL") != 0 && is_utf8(table);
}

static bool take_snapshot_and_lock(struct session *session, struct error *err)
{
    session->lock = (struct table_lock){.connection = &session->connection, .table = &session->table};

    PGresult *exported = lock_acquire(&session->lock, err);

    if (exported == NULL)
        return false;
    const char *text = PQgetvalue(exported, 0, 0);
    const bool saved = (snapshot_file_parse(&session->snapshot, text, strlen(text), err) ||
                        error_locate(err, "the server's snapshot")) &&
                       staging_write(&session->staging, "snapshot", text, strlen(text), err);

    PQclear(exported);
    return saved;
}

/* The table was measured after the snapshot, so later blocks hold nothing that the snapshot sees. */
static bool choose_blocks(struct session *session, struct error *err)
{
    const struct capture_request *request = session->request;
    const uint64_t blocks = (uint64_t)session->facts.table_blocks;

    if (request->first_block > 0 && request->first_block >= blocks)
        return error_set(err, ERROR_INPUT,
                         "--blocks starts at %" PRIu32 ", but %s has only %" PRIu64 " blocks",
                         request->first_block, session->table.name, blocks);
    session->range = (struct block_range){
        .lock = &session->lock,
        .staging = &session->staging,
        .first_block = request->first_block,
        .page_count = (uint32_t)(min_u64(blocks, request->last_block + UINT64_C(1)) - request->first_block),
    };
    return true;
}

/* All the work that needs the table's lock. */
static bool copy_table(struct session *session, struct error *err)
{
    PGconn *server = session->connection.server;
    const bool scans = session->request->scans;

    facts_clear(&session->facts);
    session->facts.scanned = scans ? FLAG_YES : FLAG_NO;
    return take_snapshot_and_lock(session, err) &&
           describe_transactions(server, &session->table, &session->snapshot, &session->facts,
                                 &session->horizon, err) &&
           describe_table(server, &session->table, &session->facts, err) && choose_blocks(session, err) &&
           rows_copy_pages(&session->range, &session->snapshot, &session->needs, err) &&
           (!scans || rows_copy_visible(&session->range, &session->visible_rows, err)) &&
           lock_release(&session->lock, err);
}

static bool write_description(const struct session *session, struct error *err)
{
    const struct checkpoint *checkpoint = &session->checkpoint;
    FILE *ini = staging_create(&session->staging, "capture.ini", err);
    char version[16];

    if (ini == NULL)
        return false;
    fprintf(ini,
            "format_version = %d\nfirst_block = %" PRIu32 "\nnext_xid = %" PRIu32 "\noldest_xid = %" PRIu32
            "\nnext_multi = %" PRIu32 "\nnext_multi_offset = %" PRIu32 "\n",
            CAPTURE_FORMAT_VERSION, session->range.first_block, checkpoint->next_xid_now,
            checkpoint->oldest_xid, checkpoint->next_multi, checkpoint->next_multi_offset);
    if (session->horizon != XID_INVALID)
        fprintf(ini, "horizon = %" PRIu32 "\n", session->horizon);
    facts_print(&session->facts, ini);
    snprintf(version, sizeof version, "%d\n", server_major(session->connection.server));
    return staging_close(&session->staging, "capture.ini", ini, true, err) &&
           staging_write(&session->staging, "PG_VERSION", version, strlen(version), err);
}

static bool download(struct session *session, struct error *err)
{
    const struct capture_request *request = session->request;
    struct connection *connection = &session->connection;

    if (!table_find(connection, request->table, &session->table, err))
        return false;
    fprintf(stderr, "Capturing %s.\n" CAPTURE_COST "%s", session->table.name,
            request->scans ? CAPTURE_SCAN_COST : "");
    return copy_table(session, err) &&
           checkpoint_flush_logs(connection, &session->table, request->standby_wait_seconds,
                                 &session->checkpoint, err) &&
           write_description(session, err) &&
           segments_copy(&session->needs, &session->snapshot, connection, &session->staging, err);
}

static bool download_until_interrupted(struct session *session, struct error *err)
{
    PGconn *server = session->connection.server;
    PGcancel *cancel = PQgetCancel(server);

    server_socket = PQsocket(server);
    server_cancel = cancel;

    const bool done = !interrupt_pending() && download(session, err);

    /* Closing the connection would do as well, but a pooler would then have to open another. */
    if (PQtransactionStatus(server) == PQTRANS_INTRANS || PQtransactionStatus(server) == PQTRANS_INERROR)
        PQclear(PQexec(server, "ROLLBACK"));
    server_socket = -1;
    server_cancel = NULL;
    PQfreeCancel(cancel);
    return done;
}

/* Without a scan, this shows only that the logs have every page that the tuples need. */
static bool verify_copy(const struct session *session, struct error *err)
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
    return error_locate(err, "the copy %s, so it was removed; try again",
                        session->request->scans ? "does not give the server's answer" : "is incomplete");
}

bool capture_table(const struct capture_request *request, struct capture_totals *totals, struct error *err)
{
    static struct session session;

    session = (struct session){.request = request};
    if (!staging_choose(&session.staging, request->directory, err))
        return false;
    PGconn *server = server_connect_to(&request->address, err);

    if (server == NULL)
        return false;
    session.connection =
        (struct connection){.server = server, .uses_utf8 = should_use_utf8(server, request->table)};
    interrupts_catch(on_interrupt);
    /* Passing the limit on a file's size becomes a failed write, after which we can clean up. */
    signal(SIGXFSZ, SIG_IGN);

    const bool staged = staging_begin(&session.staging, err);
    bool done = staged && download_until_interrupted(&session, err);

    PQfinish(server);
    snapshot_free(&session.snapshot);
    done =
        done && verify_copy(&session, err) && !interrupt_pending() && staging_publish(&session.staging, err);
    if (done)
        *totals = (struct capture_totals){session.range.page_count, session.visible_rows};
    else if (staged)
        staging_discard(&session.staging);
    if (!done && interrupt_pending())
        error_format(err, ERROR_FAILED, "interrupted; nothing was saved");
    interrupts_release();
    return done;
}
