/*
 * A table of balances on heap pages. Tellers move money between rows; auditors scan them all, and must always
 * find the same total. Each connection belongs to one thread.
 */
#pragma once

#include "page/kernel.h"
#include "xid/manager.h"

struct bank_rules {
    const struct xact_design *design; /* must list XIDs */
    const struct page_kernel *kernel; /* must need no model */
    unsigned connections;
    uint64_t seed;
    bool repeatable_read; /* a snapshot for each transaction, not for each statement */
    bool old_snapshot;    /* the last connection also holds one, and renews it only when a page is full */
    bool forget_hints;    /* auditors take back hints, for each other to set again */
};

struct bank;

uint64_t bank_bytes(unsigned connections);

/* Returns NULL on failure. */
struct bank *bank_open(const struct bank_rules *rules, struct error *err);

/* Tries one transfer. It rolls back on a conflict, on a full page, and one time in 20 by choice. */
bool bank_transfer(struct bank *bank, unsigned connection);

/* Scans the table once. An auditor's transaction is four scans long. */
void bank_audit(struct bank *bank, unsigned connection);

/* Once all threads have stopped: audits a last time, and reports the first thing that went wrong. */
bool bank_close(struct bank *bank, struct error *err);
