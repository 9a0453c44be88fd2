#include "mvcc/logs.h"

#include "mvcc/xid.h"

#define MISSING "is missing or too short: it should hold "

const struct log_layout log_layouts[LOG_KINDS] = {
    [LOG_CLOG] = {"pg_xact", CLOG_XIDS_PER_PAGE},
    [LOG_SUBTRANS] = {"pg_subtrans", SUBTRANS_XIDS_PER_PAGE},
    [LOG_MULTI_OFFSETS] = {"pg_multixact/offsets", MULTI_OFFSETS_PER_PAGE},
    [LOG_MULTI_MEMBERS] = {"pg_multixact/members", MULTI_MEMBERS_PER_PAGE},
};

void fault_explain(const struct fault *fault, struct error *err)
{
    static const struct {
        enum log_kind log;
        const char *problem;
    } texts[] = {
        [FAULT_CLOG_MISSING] = {LOG_CLOG, MISSING "the status of XID"},
        [FAULT_SUBTRANS_MISSING] = {LOG_SUBTRANS, MISSING "the parent of XID"},
        [FAULT_SUBTRANS_CYCLE] = {LOG_SUBTRANS, "is corrupt: a cycle, or a parent that is not older, at XID"},
        [FAULT_OFFSETS_MISSING] = {LOG_MULTI_OFFSETS, MISSING "multixact"},
        [FAULT_MULTI_UNWRITTEN] = {LOG_MULTI_OFFSETS,
                                   "is stale or corrupt: it has no valid entry for multixact"},
        [FAULT_MEMBERS_MISSING] = {LOG_MULTI_MEMBERS, MISSING "member"},
        [FAULT_MEMBERS_INVALID] = {LOG_MULTI_MEMBERS,
                                   "is stale or corrupt: no valid updater in the list that starts at member"},
    };

    if (fault->kind == FAULT_COMBO_UNKNOWN)
        error_format(err, ERROR_INPUT, "combo command ID %u is not in the reader's table", fault->id);
    else if (fault->kind == FAULT_PAGE_DAMAGED)
        error_format(err, ERROR_INPUT, "the page is torn or corrupt: a line pointer is out of bounds");
    else
        error_format(err, ERROR_INPUT, "%s/%04X %s %u", log_layouts[texts[fault->kind].log].directory,
                     log_segment_of(texts[fault->kind].log, fault->id), texts[fault->kind].problem,
                     fault->id);
}

bool xid_did_commit(const struct xact_logs *logs, uint32_t xid, uint32_t floor, struct fault *fault)
{
    while (xid_is_normal(xid)) {
        if (!clog_holds(&logs->clog, xid)) {
            fault_raise(fault, FAULT_CLOG_MISSING, xid);
            return false;
        }
        const enum xact_status status = clog_status(&logs->clog, xid);

        if (status != XACT_SUB_COMMITTED || xid_precedes(xid, floor))
            return status == XACT_COMMITTED;
        xid = subtrans_parent(&logs->subtrans, xid, fault);
    }
    return xid != XID_INVALID;
}
