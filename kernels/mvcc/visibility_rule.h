/*
 * The plain visibility rule, written once. It is inlined with a constant oracle, so the reference, the
 * PostgreSQL model and the tuned scalar kernel each get their own compiled copy.
 *
 * The snapshot is always asked before clog, which says "committed" while snapshots still say "running".
 */
#pragma once

#include "mvcc/visibility.h"

struct judging {
    struct xact_oracle oracle;
    const struct reader *reader;
    const uint8_t *tuple;
    struct fault *fault;
    unsigned infomask;
    unsigned new_hints;
};

ALWAYS_INLINE enum outcome settle(struct judging *j, uint32_t xid, unsigned commit_hint, unsigned abort_hint)
{
    if (j->oracle.running(j->reader, xid, j->fault))
        return OUTCOME_RUNNING;
    const bool committed = j->oracle.committed(j->reader, xid, j->fault);

    j->new_hints |= committed ? commit_hint : abort_hint;
    return committed ? OUTCOME_COMMITTED : OUTCOME_ABORTED;
}

/* A commit hint saves the clog read, never the snapshot test. */
ALWAYS_INLINE enum outcome settle_hinted(struct judging *j, uint32_t xid)
{
    return j->oracle.running(j->reader, xid, j->fault) ? OUTCOME_RUNNING : OUTCOME_COMMITTED;
}

ALWAYS_INLINE enum outcome own_outcome(const struct judging *j, uint32_t command)
{
    return command < j->reader->own.command ? OUTCOME_OWN_EARLIER : OUTCOME_OWN_LATER;
}

ALWAYS_INLINE enum outcome judge_move(struct judging *j)
{
    const bool moved_off = j->infomask & INFO_MOVED_OFF;
    const uint32_t mover = tuple_command(j->tuple);
    const bool move_stands = reader_owns(j->reader, mover) ||
                             settle(j, mover, moved_off ? INFO_XMIN_INVALID : INFO_XMIN_COMMITTED,
                                    moved_off ? INFO_XMIN_COMMITTED : INFO_XMIN_INVALID) == OUTCOME_COMMITTED;

    return move_stands == moved_off ? OUTCOME_MOVED_AWAY : OUTCOME_MOVED_HERE;
}

ALWAYS_INLINE enum outcome judge_inserter(struct judging *j)
{
    const uint32_t xmin = tuple_xmin(j->tuple);

    /* A frozen tuple keeps its xmin, which by now may look like any other XID. */
    if (j->infomask & INFO_XMIN_COMMITTED)
        return infomask_is_frozen(j->infomask) ? OUTCOME_FROZEN : settle_hinted(j, xmin);
    if (j->infomask & INFO_XMIN_INVALID)
        return OUTCOME_ABORTED;
    if (UNLIKELY(j->infomask & INFO_MOVED))
        return judge_move(j);
    if (UNLIKELY(reader_owns(j->reader, xmin)))
        return own_outcome(j, own_xact_commands(&j->reader->own, j->tuple, j->fault).cmin);
    return settle(j, xmin, INFO_XMIN_COMMITTED, INFO_XMIN_INVALID);
}

ALWAYS_INLINE enum outcome judge_deleter(struct judging *j, bool own_insert)
{
    const bool is_multi = j->infomask & INFO_XMAX_IS_MULTI;
    uint32_t xmax = tuple_xmax(j->tuple);

    if (j->infomask & INFO_XMAX_INVALID)
        return OUTCOME_ABSENT;
    if (infomask_is_lock_only(j->infomask))
        return OUTCOME_LOCKED;
    if (is_multi)
        xmax = j->oracle.updater(j->reader, xmax, j->fault);
    else if ((j->infomask & INFO_XMAX_COMMITTED) && !own_insert)
        return settle_hinted(j, xmax);

    if (UNLIKELY(reader_owns(j->reader, xmax)))
        return own_outcome(j, own_xact_commands(&j->reader->own, j->tuple, j->fault).cmax);
    /* Nobody else can see an own insert, so its deleter was a savepoint that rolled back. */
    if (own_insert) {
        j->new_hints |= is_multi ? 0 : INFO_XMAX_INVALID;
        return OUTCOME_ABORTED;
    }
    /* A multixact is never hinted: its lockers may outlive its updater. */
    return settle(j, xmax, is_multi ? 0 : INFO_XMAX_COMMITTED, is_multi ? 0 : INFO_XMAX_INVALID);
}

ALWAYS_INLINE bool outcome_took_effect(enum outcome outcome)
{
    return outcome == OUTCOME_COMMITTED || outcome == OUTCOME_FROZEN || outcome == OUTCOME_OWN_EARLIER ||
           outcome == OUTCOME_MOVED_HERE;
}

ALWAYS_INLINE struct verdict judge_with(struct xact_oracle oracle, const struct reader *reader,
                                        const uint8_t *tuple, struct fault *fault)
{
    struct judging j = {oracle, reader, tuple, fault, tuple_infomask(tuple), 0};
    const enum outcome inserter = judge_inserter(&j);

    if (!outcome_took_effect(inserter))
        return (struct verdict){false, (uint8_t)inserter, OUTCOME_NOT_ASKED, (uint16_t)j.new_hints};
    const enum outcome deleter = judge_deleter(&j, inserter == OUTCOME_OWN_EARLIER);

    return (struct verdict){!outcome_took_effect(deleter), (uint8_t)inserter, (uint8_t)deleter,
                            (uint16_t)j.new_hints};
}

enum tuple_answer {
    TUPLE_FAULT = -1,
    TUPLE_HIDDEN,
    TUPLE_VISIBLE,
};

/* Judges a tuple and sets its hints. After a fault they would be guesses, so none are set. */
ALWAYS_INLINE enum tuple_answer visit_with(struct xact_oracle oracle, const struct reader *reader,
                                           uint8_t *tuple, struct fault *fault)
{
    const struct verdict verdict = judge_with(oracle, reader, tuple, fault);

    if (UNLIKELY(fault->kind != FAULT_NONE))
        return TUPLE_FAULT;
    if (verdict.new_hints != 0)
        tuple_set_infomask(tuple, tuple_infomask(tuple) | verdict.new_hints);
    return verdict.visible ? TUPLE_VISIBLE : TUPLE_HIDDEN;
}

typedef enum tuple_answer tuple_visit_fn(const struct reader *reader, uint8_t *tuple, struct fault *fault);

/* The tuple-at-a-time loop, with the contract of page_visible_lines(). */
ALWAYS_INLINE int scan_page_with(tuple_visit_fn *visit, const struct reader *reader, uint8_t *page,
                                 uint16_t *lines, struct fault *fault)
{
    const bool untested = page_skips_tests(page, reader->snapshot);
    const unsigned count = page_line_count(page);
    size_t found = 0;

    for (unsigned line = 1; line <= count; line++) {
        const uint32_t pointer = page_line(page, line);

        if (line_state(pointer) != LINE_NORMAL)
            continue;
        const enum tuple_answer answer =
            untested ? TUPLE_VISIBLE : visit(reader, page + line_offset(pointer), fault);

        if (UNLIKELY(answer == TUPLE_FAULT)) {
            fault->line = (uint16_t)line;
            return -1;
        }
        lines[found] = (uint16_t)line;
        found += (size_t)answer;
    }
    return (int)found;
}
