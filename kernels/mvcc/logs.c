#include "mvcc/logs.h"

#include "mvcc/xid.h"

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
