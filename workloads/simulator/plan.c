#include "workloads/simulator/plan.h"

#include <inttypes.h>

#include "mvcc/xid.h"

#define LOGGED_WINDOW_MAX (1u << 23) /* a wider window gets only the logs that something will read */
#define MULTIXACTS_MAX (1u << 30)
#define SLACK_XIDS (OVERFLOW_SUBXIDS + 8u) /* past xmax, lost at the wrap, or too few for a writer */
#define SLACK_BYTES (2u << 20)             /* segment tables, and rounding to pages */

struct workload workload_defaults(void)
{
    return (struct workload){
        .pages = 64, .row_bytes = 36, .first_xid = 1u << 20, .hinted = SHARE_ALL, .ended_later = SHARE_ALL};
}

uint32_t idle_count(const struct workload *workload, uint64_t writers_in_window)
{
    const uint32_t others = workload->running > 0 ? workload->running - 1 : 0;

    /* At least half of the writers end in time, so that there is something to see. */
    return others - (uint32_t)min_u64(others, writers_in_window / 2);
}

uint64_t window_needed(const struct workload *workload, uint64_t writers, uint64_t savepoints)
{
    return writers + savepoints + idle_count(workload, writers) + 2;
}

static uint64_t transactions_for(uint64_t rows, uint32_t rows_each)
{
    return rows_each == 0 ? rows > 0 : (rows + rows_each - 1) / rows_each;
}

static void plan_rows(struct plan *plan, const struct workload *workload)
{
    const uint32_t shares[FATE_COUNT] = {[FATE_DELETED] = workload->deleted,
                                         [FATE_LOCKED] = workload->locked,
                                         [FATE_SHARE_LOCKED] = workload->share_locked,
                                         [FATE_UPDATED] = workload->updated,
                                         [FATE_UPDATED_WHILE_LOCKED] = workload->multixact};

    plan->rows_per_page = (PAGE_BYTES - PAGE_HEADER_BYTES) / ((uint32_t)round_up(workload->row_bytes, 8) + 4);
    plan->rows = (uint64_t)workload->pages * plan->rows_per_page;

    uint64_t left = plan->rows;

    /* Updates come first, and leave at least the last row, which has no room for a new version. */
    for (enum fate fate = FATE_COUNT - 1; fate > FATE_NONE && left > 0; fate--) {
        plan->fates[fate] = min_u64(share_of(plan->rows, shares[fate]), left - fate_makes_version(fate));
        left -= plan->fates[fate];
    }
    plan->fates[FATE_NONE] = left;
    plan->changes = plan->rows - left - plan->fates[FATE_DELETED];
    plan->multixacts = plan->fates[FATE_SHARE_LOCKED] + plan->fates[FATE_UPDATED_WHILE_LOCKED];
}

struct plan plan_workload(const struct workload *workload)
{
    struct plan plan = {.window = workload->window};

    plan_rows(&plan, workload);

    const uint64_t inserts = plan.rows - plan.fates[FATE_UPDATED] - plan.fates[FATE_UPDATED_WHILE_LOCKED];

    plan.writers = transactions_for(inserts, workload->rows_per_transaction) +
                   transactions_for(plan.changes, workload->rows_per_transaction);
    plan.savepoints = share_of(plan.writers, workload->savepoints);
    if (plan.window == 0 && workload->running > 0)
        plan.window = window_needed(workload, plan.writers, plan.savepoints);
    plan.span =
        workload->history + max_u64(plan.window, plan.writers + plan.savepoints + workload->running + 4);

    const bool logs_window = workload->overflowed || plan.window <= LOGGED_WINDOW_MAX;

    plan.clog_xids = (logs_window || plan.rows > 0 ? plan.span : workload->history) + SLACK_XIDS;
    plan.subtrans_xids = logs_window ? plan.window + SLACK_XIDS : 0;
    return plan;
}

uint64_t workload_bytes(const struct workload *workload)
{
    const struct plan plan = plan_workload(workload);
    const uint64_t table = (uint64_t)workload->pages * PAGE_BYTES + plan.rows * 2 + plan.changes * 4;
    const uint64_t logs = plan.clog_xids / 4 + plan.subtrans_xids * 4 + plan.multixacts * 15;

    return table + logs + (uint64_t)workload->running * 24 + SLACK_BYTES;
}

static bool check_fields(const struct workload *workload, struct error *err)
{
    const uint64_t fated = (uint64_t)workload->deleted + workload->updated + workload->multixact +
                           workload->locked + workload->share_locked;

    if (workload->pages > WORKLOAD_PAGES_MAX || workload->row_bytes < TUPLE_MIN_BYTES ||
        workload->row_bytes > WORKLOAD_ROW_BYTES_MAX || workload->running > WORKLOAD_RUNNING_MAX ||
        !xid_is_normal(workload->first_xid))
        return error_set(err, ERROR_INPUT, "pages, row_bytes, running or first_xid is out of range");
    if (fated > SHARE_ALL)
        return error_set(
            err, ERROR_INPUT,
            "deleted, updated, multixact, locked and share_locked add up to %g%%; allowed: up to "
            "100%%",
            100.0 * (double)fated / SHARE_ALL);
    if (workload->window != 0 && workload->window < workload->running)
        return error_set(err, ERROR_INPUT,
                         "window is %u, too narrow for %u running; allowed: 0, or %u or more",
                         workload->window, workload->running, workload->running);
    return true;
}

bool workload_check(const struct workload *workload, struct error *err)
{
    if (!check_fields(workload, err))
        return false;
    const struct plan plan = plan_workload(workload);
    const uint64_t span = plan.span + (workload->first_xid + plan.span > UINT32_MAX ? XID_FIRST_NORMAL : 0);

    if (span > INT32_MAX)
        return error_set(err, ERROR_INPUT,
                         "history, the window and the table's transactions take %" PRIu64
                         " XIDs; allowed: up to %d, past which old XIDs look new",
                         span, INT32_MAX);
    return plan.multixacts <= MULTIXACTS_MAX ||
           error_set(err, ERROR_INPUT,
                     "multixact and share_locked make %" PRIu64 " multixacts; allowed: up to %u",
                     plan.multixacts, MULTIXACTS_MAX);
}
