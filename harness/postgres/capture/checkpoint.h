/* Gets the server to write its transaction logs to their files, which are stale until a checkpoint. */
#pragma once

#include "postgres/capture/table.h"

/* From the control file, except for next_xid_now. */
struct checkpoint {
    char position[24];
    uint32_t next_xid;
    uint32_t oldest_active_xid;
    uint32_t oldest_xid;
    uint32_t next_multi;
    uint32_t next_multi_offset;
    uint32_t next_xid_now;
};

/*
 * Afterwards the files have everything that happened before the call. Hold no lock: this can take minutes.
 * On a standby it first ends the transaction, so that replay never waits for us while we wait for replay.
 */
bool checkpoint_flush_logs(struct connection *connection, const struct table *table,
                           unsigned standby_wait_seconds, struct checkpoint *latest, struct error *err);
