/* Stands between visscan and four of the server's functions, to plant the fault that planted.fault names. */
#include <postgres.h>

#include <signal.h>

#include <access/clog.h>
#include <access/heapam.h>
#include <access/xlog.h>
#include <storage/bufmgr.h>
#include <utils/guc.h>

/* The linker's --wrap chooses these symbols. */
#define WRAP(function)                                                                                       \
    __typeof__(function) real_##function __asm__("__real_" #function),                                       \
        planted_##function __asm__("__wrap_" #function)

WRAP(GetConfigOption);
WRAP(XLogNeedsFlush);
WRAP(TransactionIdGetStatus);
WRAP(heap_page_prune_opt);

static bool is_planted(const char *fault)
{
    const char *chosen = real_GetConfigOption("planted.fault", true, false);

    return chosen != NULL && strcmp(chosen, fault) == 0;
}

const char *planted_GetConfigOption(const char *name, bool missing_ok, bool restrict_privileged)
{
    return is_planted("large blocks") && strcmp(name, "block_size") == 0
               ? "16384"
               : real_GetConfigOption(name, missing_ok, restrict_privileged);
}

bool planted_XLogNeedsFlush(XLogRecPtr record)
{
    return !is_planted("no commit-LSN check") && real_XLogNeedsFlush(record);
}

XidStatus planted_TransactionIdGetStatus(TransactionId xid, XLogRecPtr *lsn)
{
    const XidStatus status = real_TransactionIdGetStatus(xid, lsn);

    return is_planted("all commit") ? TRANSACTION_STATUS_COMMITTED : status;
}

void planted_heap_page_prune_opt(Relation relation, Buffer buffer)
{
    if (is_planted("cancel at block 9") && BufferGetBlockNumber(buffer) == 9)
        raise(SIGINT);
    real_heap_page_prune_opt(relation, buffer);
}
