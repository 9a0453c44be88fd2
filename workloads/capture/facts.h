/* What capture.ini records about the table and its server. Any of it may be unknown, as in older captures. */
#pragma once

#include <stdio.h>

#include "mvcc/logs.h"

#define FACT_UNKNOWN INT64_C(-1) /* for each int64_t below */
#define FACTS_TRANSACTIONS_MAX 1024u

enum fact_flag {
    FLAG_UNKNOWN,
    FLAG_NO,
    FLAG_YES,
};

enum relation_kind {
    RELATION_UNKNOWN,
    RELATION_TABLE,
    RELATION_MATERIALIZED_VIEW,
    RELATION_TOAST,
};

/* What keeps vacuum's horizon from advancing. */
enum horizon_holder {
    HOLDER_UNKNOWN,
    HOLDER_NONE,
    HOLDER_PROCESS,  /* its transaction or its snapshot; see horizon_pid */
    HOLDER_PREPARED, /* see horizon_xid */
    HOLDER_SLOT,     /* a replication slot; horizon_pid is known if a process is using it */
    HOLDER_STANDBY,  /* hot_standby_feedback without a slot; horizon_pid is the WAL sender's */
    HOLDER_DEFERRAL, /* PostgreSQL 15's vacuum_defer_cleanup_age */
};

/* A top-level transaction that was running, in any database. Its XID may be past the snapshot's xmax. */
struct running_transaction {
    uint32_t xid;
    uint32_t pid;              /* 0 if it is prepared */
    enum fact_flag overflowed; /* PostgreSQL 16 and later tell, except for a prepared transaction */
};

struct capture_facts {
    int64_t buffers[LOG_KINDS]; /* the pages in each log's SLRU cache */
    int64_t shared_buffers;     /* in pages */
    enum fact_flag data_checksums;
    enum fact_flag wal_log_hints;

    enum relation_kind kind;
    int64_t table_blocks; /* of the whole table, whatever range was captured */
    int64_t toast_blocks; /* 0 if it has no TOAST table */
    enum fact_flag has_children;
    int64_t relfrozenxid;
    int64_t relminmxid;
    int64_t freeze_max_age; /* the lower of the server's autovacuum_freeze_max_age and the table's */
    int64_t multixact_freeze_max_age;

    enum fact_flag scanned; /* whether capture ran its checking scan, which sets hints and prunes */

    enum horizon_holder horizon_holder;
    int64_t horizon_pid;
    int64_t horizon_xid; /* the holder's own XID, if it has one */

    /* If there were more, the overflowed and the oldest are kept. A standby knows of none. */
    struct running_transaction transactions[FACTS_TRANSACTIONS_MAX];
    size_t transaction_count;
};

/* Makes everything unknown. */
void facts_clear(struct capture_facts *facts);

/* Reads the text of capture.ini, ignoring other keys. */
bool facts_parse(struct capture_facts *facts, const char *text, size_t length, struct error *err);

/* Prints what is known, as lines of capture.ini. */
void facts_print(const struct capture_facts *facts, FILE *file);

/* NULL if that top-level XID is not recorded. */
const struct running_transaction *facts_find_transaction(const struct capture_facts *facts, uint32_t xid);
