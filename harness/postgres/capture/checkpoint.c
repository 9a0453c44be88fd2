#include "postgres/capture/checkpoint.h"

#include <string.h>

#include "measure/clock.h"

#define STANDBY_POLL_MS 500u

static bool read_checkpoint(PGconn *server, struct checkpoint *checkpoint, struct error *err)
{
    /* age() gives the next XID without taking one. It repeats its first answer within a transaction. */
    PGresult *control =
        server_query(server,
                     "SELECT checkpoint_lsn, split_part(next_xid, ':', 2), oldest_active_xid, oldest_xid,"
                     " next_multixact_id, next_multi_offset, (age('3'::xid) + 3::int8) & 4294967295"
                     " FROM pg_control_checkpoint()",
                     NULL, err);

    if (control == NULL)
        return false;
    *checkpoint = (struct checkpoint){
        .next_xid = (uint32_t)field_number(control, 0, 1),
        .oldest_active_xid = (uint32_t)field_number(control, 0, 2),
        .oldest_xid = (uint32_t)field_number(control, 0, 3),
        .next_multi = (uint32_t)field_number(control, 0, 4),
        .next_multi_offset = (uint32_t)field_number(control, 0, 5),
        .next_xid_now = (uint32_t)field_number(control, 0, 6),
    };
    snprintf(checkpoint->position, sizeof checkpoint->position, "%s", PQgetvalue(control, 0, 0));
    PQclear(control);
    return true;
}

/* It returns only when a checkpoint that was under way has ended too. */
static bool run_checkpoint(struct connection *connection, struct checkpoint *latest, struct error *err)
{
    return transaction_refresh(connection, err) &&
           server_run(connection->server, "SET LOCAL statement_timeout = 0; CHECKPOINT", err) &&
           read_checkpoint(connection->server, latest, err);
}

/* Whether no transaction was running when the checkpoint began, and none has begun since. */
static bool covers_every_transaction(const struct checkpoint *checkpoint)
{
    return checkpoint->oldest_active_xid == checkpoint->next_xid &&
           checkpoint->next_xid == checkpoint->next_xid_now;
}

static bool ask_if_checkpointer_is_idle(PGconn *server, bool *idle, struct error *err)
{
    PGresult *found = server_query(
        server, "SELECT FROM pg_stat_get_activity(NULL) WHERE wait_event = 'CheckpointerMain'", NULL, err);

    if (found == NULL)
        return false;
    *idle = PQntuples(found) > 0;
    PQclear(found);
    return true;
}

/*
 * On a standby CHECKPOINT makes a restartpoint only if one of the primary's checkpoints has been replayed
 * since the last. A restartpoint writes the logs first, so one that is already under way does not count.
 */
static bool await_restartpoint(struct connection *connection, unsigned wait_seconds,
                               struct checkpoint *latest, struct error *err)
{
    PGconn *server = connection->server;
    bool idle;

    if (!transaction_begin(connection, TRANSACTION_READ_COMMITTED, err) ||
        !ask_if_checkpointer_is_idle(server, &idle, err) || !read_checkpoint(server, latest, err))
        return false;
    if (covers_every_transaction(latest))
        return true;
    if (!idle && !run_checkpoint(connection, latest, err))
        return false;
    const struct checkpoint stale = *latest;
    const uint64_t deadline = clock_now_ns() + wait_seconds * UINT64_C(1000000000);

    for (bool first = true;; first = false) {
        if (!run_checkpoint(connection, latest, err))
            return false;
        if (strcmp(latest->position, stale.position) != 0 || covers_every_transaction(latest))
            return true;
        if (clock_now_ns() >= deadline)
            return error_set(err, ERROR_FAILED,
                             "this standby's transaction logs are stale on disk until it has replayed a "
                             "checkpoint; run CHECKPOINT on the primary while capture waits, or raise "
                             "--standby-wait");
        if (first)
            fprintf(stderr,
                    "Waiting up to %u s for this standby to replay a checkpoint. Run CHECKPOINT on the "
                    "primary now.\n",
                    wait_seconds);
        if (!transaction_sleep(connection, STANDBY_POLL_MS, err))
            return false;
    }
}

bool checkpoint_flush_logs(struct connection *connection, const struct table *table,
                           unsigned standby_wait_seconds, struct checkpoint *latest, struct error *err)
{
    /* A primary keeps our snapshot, so that the checkpoint cannot remove the pg_subtrans that it needs. */
    return table->on_standby ? await_restartpoint(connection, standby_wait_seconds, latest, err)
                             : run_checkpoint(connection, latest, err);
}
