/*
 * Under an overflowed snapshot, an XID that has committed and is older than the commit bound is not running.
 * Only the others climb pg_subtrans, to be looked up by `cuckoo`. Without a bound this kernel is `cuckoo`.
 */
#include "clog/parts_vec.h"
#include "snapshot/parts_vec.h"

DECLARE_SNAPSHOT_KERNEL(VEC_SYMBOL(snapshot_cuckoo))

/* If so, the XID is not running, provided that the bound is then confirmed. */
ALWAYS_INLINE bool committed_before(const struct prepared_snapshot *prepared, uint32_t xid, uint32_t bound)
{
    return xid - prepared->xmin < bound && xid_is_normal(xid) &&
           source_status(&prepared->statuses, xid) == XACT_COMMITTED;
}

static uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    /* Listed XIDs newer than this one cannot be its parent, so they need no second look. */
    if (committed_before(prepared, xid, commit_bound_take(prepared->bound)) &&
        commit_bound_confirm(prepared->bound, xid - prepared->xmin + 1, &prepared->statuses))
        return ANSWER_NO;
    return climb_one(prepared, xid);
}

/* Answers for the XIDs that the flat clog settles. Lists the others' indexes, and returns their count. */
ALWAYS_INLINE size_t settle_vectors(const struct prepared_snapshot *prepared, uint32_t bound,
                                    const uint32_t *xids, size_t count, uint8_t *restrict running,
                                    uint16_t *restrict unsettled)
{
    const struct clog clog = *prepared->statuses.clog;
    const uint32_t xmin = prepared->xmin, window = prepared->window;
    size_t left = 0;

    for (size_t next = 0; next < count; next += vec_lanes()) {
        const size_t i = min_u64(next, count - vec_lanes());
        const vec some = vec_load(xids + i), offsets = vec_minus(some, xmin);
        const vec statuses = vec_clog_peek(&clog, some, vec_below(ALL_LANES, offsets, bound));
        const vmask rest =
            mask_without(vec_below(ALL_LANES, offsets, window), vec_is(ALL_LANES, statuses, XACT_COMMITTED));

        vec_store_bytes(running + i, vec_where(vec_after_window(some, offsets, window), ANSWER_YES));
        mask_store_numbers(unsettled + left, (unsigned)i, rest);
        left += mask_count(rest);
    }
    return left;
}

static void look_up_stage(const struct prepared_snapshot *prepared, uint32_t bound, const uint32_t *xids,
                          size_t count, uint8_t *restrict running)
{
    const bool uses_vectors = count >= vec_lanes() && prepared->statuses.clog->page_count > 0;
    uint16_t unsettled[STAGE_XIDS + 2 * VEC_LANES_MAX];
    const size_t left =
        uses_vectors ? settle_vectors(prepared, bound, xids, count, running, unsettled) : count;
    const bool asks_again = !uses_vectors || prepared->statuses.read != NULL;

    for (size_t n = 0; n < left; n++) {
        const size_t i = uses_vectors ? unsettled[n] : n;

        running[i] = asks_again && committed_before(prepared, xids[i], bound) ? ANSWER_NO
                                                                              : climb_one(prepared, xids[i]);
    }
}

static void lookup(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count,
                   uint8_t *restrict running)
{
    for (uint32_t bound; (bound = commit_bound_take(prepared->bound)) > 0;) {
        for (size_t i = 0; i < count; i += STAGE_XIDS)
            look_up_stage(prepared, bound, xids + i, min_u64(count - i, STAGE_XIDS), running + i);
        if (commit_bound_confirm(prepared->bound, bound, &prepared->statuses))
            return;
    }
    climb(prepared, xids, count, running);
}

static size_t bound_bytes(const struct snapshot_request *request)
{
    return commit_bound_applies(request->snapshot, request->logs) ? commit_bound_bytes(request->snapshot) : 0;
}

static size_t bytes(const struct snapshot_request *request)
{
    return bound_bytes(request) + VEC_SYMBOL(snapshot_cuckoo).bytes(request);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    VEC_SYMBOL(snapshot_cuckoo).prepare(prepared, request, (uint8_t *)memory + bound_bytes(request));
    if (bound_bytes(request) == 0)
        return;
    prepared->statuses =
        (struct status_source){&request->logs->clog, request->read_status, request->thread_state};
    prepared->bound = commit_bound_make(memory, request->snapshot, &prepared->statuses);
    prepared->lookup = lookup;
    prepared->lookup_one = lookup_one;
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_clog_first) = {VEC_KERNEL_ID("clog-first"), bytes, prepare};
