/* The plain vacuum rule, written once and inlined with a constant oracle. */
#pragma once

#include "mvcc/vacuum.h"
#include "mvcc/xid.h"

/*
 * Under an overflowed snapshot a savepoint that rolled back counts as running while its parent does. That
 * hides its rows from a scan, rightly; but to vacuum it has ended, and clog says so.
 */
ALWAYS_INLINE bool still_runs(struct xact_oracle oracle, const struct reader *reader, uint32_t xid,
                              struct fault *fault)
{
    const struct clog *clog = &reader->logs->clog;

    return oracle.running(reader, xid, fault) &&
           !(reader->snapshot->overflowed && clog_holds(clog, xid) && clog_status(clog, xid) == XACT_ABORTED);
}

ALWAYS_INLINE bool in_progress(struct xact_oracle oracle, const struct reader *reader, uint32_t xid,
                               struct fault *fault)
{
    return reader_owns(reader, xid) || still_runs(oracle, reader, xid, fault);
}

ALWAYS_INLINE uint32_t deleter_xid(struct xact_oracle oracle, const struct reader *reader,
                                   const uint8_t *tuple, struct fault *fault)
{
    return tuple_infomask(tuple) & HEAP_XMAX_IS_MULTI ? oracle.updater(reader, tuple_xmax(tuple), fault)
                                                      : tuple_xmax(tuple);
}

/* VACUUM_LIVE means only that the insert stands. */
ALWAYS_INLINE enum vacuum_class classify_insert(struct xact_oracle oracle, const struct reader *reader,
                                                const uint8_t *tuple, struct fault *fault)
{
    const unsigned infomask = tuple_infomask(tuple);
    const uint32_t xmin = tuple_xmin(tuple);

    if (infomask & HEAP_XMIN_FROZEN)
        return infomask & HEAP_XMIN_COMMITTED ? VACUUM_LIVE : VACUUM_DEAD;
    if (UNLIKELY(infomask & HEAP_MOVED)) {
        const bool moved_off = infomask & HEAP_MOVED_OFF;

        if (in_progress(oracle, reader, tuple_command(tuple), fault))
            return moved_off ? VACUUM_DELETE_IN_PROGRESS : VACUUM_INSERT_IN_PROGRESS;
        return oracle.committed(reader, tuple_command(tuple), fault) == moved_off ? VACUUM_DEAD : VACUUM_LIVE;
    }
    if (UNLIKELY(reader_owns(reader, xmin)))
        return infomask_has_deleter(infomask) &&
                       reader_owns(reader, deleter_xid(oracle, reader, tuple, fault))
                   ? VACUUM_DELETE_IN_PROGRESS
                   : VACUUM_INSERT_IN_PROGRESS;
    if (still_runs(oracle, reader, xmin, fault))
        return VACUUM_INSERT_IN_PROGRESS;
    return oracle.committed(reader, xmin, fault) ? VACUUM_LIVE : VACUUM_DEAD;
}

ALWAYS_INLINE enum vacuum_class classify_delete(struct xact_oracle oracle, const struct reader *reader,
                                                uint32_t horizon, const uint8_t *tuple, struct fault *fault)
{
    const unsigned infomask = tuple_infomask(tuple);

    if (!infomask_has_deleter(infomask))
        return VACUUM_LIVE;
    const uint32_t deleter = deleter_xid(oracle, reader, tuple, fault);

    if ((infomask & (HEAP_XMAX_IS_MULTI | HEAP_XMAX_COMMITTED)) != HEAP_XMAX_COMMITTED) {
        if (in_progress(oracle, reader, deleter, fault))
            return VACUUM_DELETE_IN_PROGRESS;
        if (!oracle.committed(reader, deleter, fault))
            return VACUUM_LIVE;
    }
    return xid_precedes(deleter, horizon) ? VACUUM_DEAD : VACUUM_RECENTLY_DEAD;
}

ALWAYS_INLINE uint8_t classify_with(struct xact_oracle oracle, const struct reader *reader,
                                    struct vacuum_cutoffs cutoffs, const uint8_t *tuple, struct fault *fault)
{
    enum vacuum_class class = classify_insert(oracle, reader, tuple, fault);

    if (class != VACUUM_LIVE)
        return (uint8_t) class;
    class = classify_delete(oracle, reader, cutoffs.horizon, tuple, fault);

    const bool freezable = class != VACUUM_DEAD && !infomask_is_frozen(tuple_infomask(tuple)) &&
                           xid_is_normal(tuple_xmin(tuple)) &&
                           xid_precedes(tuple_xmin(tuple), cutoffs.freeze_limit);

    return (uint8_t)(class | (freezable ? VACUUM_FREEZABLE : 0));
}

typedef uint8_t tuple_classify_fn(const struct reader *reader, struct vacuum_cutoffs cutoffs,
                                  const uint8_t *tuple, struct fault *fault);

/* The tuple-at-a-time loop, with the contract of page_vacuum_answers(). */
ALWAYS_INLINE int classify_page_with(tuple_classify_fn *classify, const struct reader *reader,
                                     struct vacuum_cutoffs cutoffs, const uint8_t *page, uint8_t *answers,
                                     struct fault *fault)
{
    const unsigned count = page_line_count(page);

    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);

        answers[line - 1] = line_state(pointer) == LP_NORMAL
                                ? classify(reader, cutoffs, page + line_offset(pointer), fault)
                                : VACUUM_NO_TUPLE;
        if (UNLIKELY(fault->kind != FAULT_NONE)) {
            fault->line = (uint16_t)line;
            return -1;
        }
    }
    return (int)count;
}
