/* Who is looking at a tuple, and what they can find out about other transactions. */
#pragma once

#include "mvcc/logs.h"
#include "mvcc/snapshot.h"

/* The command IDs of a tuple that one transaction both inserted and deleted. */
struct combo_command {
    uint32_t cmin;
    uint32_t cmax;
};

/* All zero for a reader that has written nothing. */
struct own_xact {
    const uint32_t *xids; /* the top-level XID, then the sub-XIDs not rolled back, oldest first */
    size_t xid_count;
    uint32_t command; /* own changes made by earlier commands are visible */
    const struct combo_command *combos;
    size_t combo_count;
};

struct reader {
    const struct snapshot *snapshot;
    const struct xact_logs *logs;
    struct own_xact own;
};

bool own_xact_search(const struct own_xact *own, uint32_t xid);

static inline bool reader_owns(const struct reader *reader, uint32_t xid)
{
    return reader->own.xid_count > 0 && own_xact_search(&reader->own, xid);
}

/* The commands that inserted and deleted an own tuple. Only a combo tells the two apart. */
struct combo_command own_xact_commands(const struct own_xact *own, const uint8_t *tuple, struct fault *fault);

/*
 * The questions that the rules ask. Kernels differ in how they answer these, not in the rules.
 * context starts with a struct reader.
 */
struct xact_oracle {
    bool (*running)(const void *context, uint32_t xid, struct fault *fault);
    bool (*committed)(const void *context, uint32_t xid, struct fault *fault);
    uint32_t (*updater)(const void *context, uint32_t multi, struct fault *fault);
};

bool reader_sees_running(const void *reader, uint32_t xid, struct fault *fault);
bool reader_sees_committed(const void *reader, uint32_t xid, struct fault *fault);
uint32_t reader_finds_updater(const void *reader, uint32_t multi, struct fault *fault);

#define PLAIN_ORACLE ((struct xact_oracle){reader_sees_running, reader_sees_committed, reader_finds_updater})
