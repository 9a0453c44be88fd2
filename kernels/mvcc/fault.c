#include "mvcc/fault.h"

#include "mvcc/logs.h"

#define MISSING "is missing or too short: it should hold "

void fault_explain(const struct fault *fault, struct error *err)
{
    static const struct {
        const char *directory;
        uint32_t ids_per_page;
        const char *problem;
    } texts[] = {
        [FAULT_CLOG_MISSING] = {"pg_xact", CLOG_XIDS_PER_PAGE, MISSING "the status of XID"},
        [FAULT_SUBTRANS_MISSING] = {"pg_subtrans", SUBTRANS_XIDS_PER_PAGE, MISSING "the parent of XID"},
        [FAULT_SUBTRANS_CYCLE] = {"pg_subtrans", SUBTRANS_XIDS_PER_PAGE,
                                  "is corrupt: a cycle, or a parent that is not older, at XID"},
        [FAULT_OFFSETS_MISSING] = {"pg_multixact/offsets", MULTI_OFFSETS_PER_PAGE, MISSING "multixact"},
        [FAULT_MULTI_UNWRITTEN] = {"pg_multixact/offsets", MULTI_OFFSETS_PER_PAGE,
                                   "is stale or corrupt: it has no valid entry for multixact"},
        [FAULT_MEMBERS_MISSING] = {"pg_multixact/members", MULTI_MEMBERS_PER_PAGE, MISSING "member"},
        [FAULT_MEMBERS_INVALID] = {"pg_multixact/members", MULTI_MEMBERS_PER_PAGE,
                                   "is stale or corrupt: no valid updater in the list that starts at member"},
        [FAULT_COMBO_UNKNOWN] = {0},
    };

    if (texts[fault->kind].ids_per_page == 0) {
        error_format(err, ERROR_INPUT, "combo command ID %u is not in the reader's table", fault->id);
        return;
    }
    error_format(err, ERROR_INPUT, "%s/%04X %s %u", texts[fault->kind].directory,
                 fault->id / texts[fault->kind].ids_per_page / SLRU_PAGES_PER_SEGMENT,
                 texts[fault->kind].problem, fault->id);
}
