#include "cli/visible_why.h"

#include <stdio.h>

#include "common/number.h"
#include "mvcc/visibility.h"
#include "mvcc/xid.h"

/* The tuple has been judged without a fault, so the same questions can be asked again without one. */
#define NO_FAULT (&(struct fault){0})

static void say_why_running(const struct reader *reader, uint32_t xid)
{
    const struct snapshot *snapshot = reader->snapshot;

    fputs("counts as running: ", stdout);
    if (xid_at_or_after(xid, snapshot->xmax)) {
        printf("it is at or after the snapshot's xmax, %u", snapshot->xmax);
        return;
    }
    const uint32_t top =
        snapshot->overflowed ? subtrans_topmost(&reader->logs->subtrans, xid, snapshot->xmin, NO_FAULT) : xid;

    if (top != xid)
        printf("pg_subtrans makes it a subtransaction of %u, which the snapshot lists", top);
    else
        printf("the snapshot lists it in %s",
               xid_is_listed(snapshot->xip, snapshot_searched_xip(snapshot), xid) ? "xip" : "subxip");
}

static const char *how_it_ended(const struct reader *reader, uint32_t xid, bool committed, bool hinted)
{
    if (hinted)
        return committed ? "committed before the snapshot: it is not running, and a hint bit says committed"
                         : "aborted, as a hint bit says";
    if (!xid_is_normal(xid))
        return committed ? "is a special XID, which always counts as committed"
                         : "is the invalid XID, which counts as aborted";

    const enum xact_status status = clog_status(&reader->logs->clog, xid);

    if (status == XACT_SUB_COMMITTED)
        return committed ? "committed before the snapshot: pg_xact leaves it to its parent, which committed"
                         : "counts as aborted: pg_xact leaves it to a parent that did not commit";
    if (status == XACT_UNRECORDED)
        return "counts as aborted: it is not running and pg_xact has no status for it, so it crashed";
    return committed ? "committed before the snapshot: it is not running, and pg_xact says committed"
                     : "aborted: it is not running, and pg_xact says aborted";
}

static void say_outcome(const struct reader *reader, uint32_t xid, enum outcome outcome, bool hinted)
{
    if (outcome == OUTCOME_RUNNING)
        say_why_running(reader, xid);
    else
        fputs(how_it_ended(reader, xid, outcome == OUTCOME_COMMITTED, hinted), stdout);
    puts(outcome == OUTCOME_RUNNING && hinted ? ". A hint bit shows that it has committed since." : ".");
}

static void say_inserter(const struct reader *reader, const uint8_t *tuple, enum outcome outcome)
{
    printf("Its inserter, xmin %u, ", tuple_xmin(tuple));
    if (outcome == OUTCOME_FROZEN || (outcome == OUTCOME_COMMITTED && tuple_xmin(tuple) == XID_FROZEN))
        puts("is frozen, so it counts as committed for every snapshot.");
    else if (outcome == OUTCOME_MOVED_AWAY || outcome == OUTCOME_MOVED_HERE)
        printf("does not matter: a VACUUM FULL from before 9.0, XID %u, left the live copy %s.\n",
               tuple_command(tuple), outcome == OUTCOME_MOVED_HERE ? "here" : "elsewhere");
    else
        say_outcome(reader, tuple_xmin(tuple), outcome, tuple_infomask(tuple) & HEAP_XMIN_FROZEN);
}

static void say_deleter(const struct reader *reader, const uint8_t *tuple, enum outcome outcome)
{
    const uint32_t xmax = tuple_xmax(tuple);
    const bool is_multi = tuple_infomask(tuple) & HEAP_XMAX_IS_MULTI;

    if (outcome == OUTCOME_NOT_ASKED) {
        puts("That hides it, whatever its xmax.");
    } else if (outcome == OUTCOME_ABSENT && xmax == XID_INVALID) {
        puts("It has no deleter.");
    } else if (outcome == OUTCOME_ABSENT) {
        printf("Its xmax, %u, deletes nothing: a hint bit says that it aborted, or was a lock.\n", xmax);
    } else if (outcome == OUTCOME_LOCKED) {
        printf("Its xmax, %s%u, only locks it, and a lock never deletes.\n", is_multi ? "multixact " : "",
               xmax);
    } else if (is_multi) {
        const uint32_t updater = multi_updater(&reader->logs->multis, xmax, NO_FAULT);

        printf("Its deleter, XID %u of multixact %u, ", updater, xmax);
        say_outcome(reader, updater, outcome, false);
    } else {
        printf("Its deleter, xmax %u, ", xmax);
        say_outcome(reader, xmax, outcome, tuple_infomask(tuple) & HEAP_XMAX_COMMITTED);
    }
}

static void say_hints(unsigned hints)
{
    static const struct {
        unsigned bit;
        const char *name;
    } names[] = {{HEAP_XMIN_COMMITTED, "XMIN_COMMITTED"},
                 {HEAP_XMIN_INVALID, "XMIN_INVALID"},
                 {HEAP_XMAX_COMMITTED, "XMAX_COMMITTED"},
                 {HEAP_XMAX_INVALID, "XMAX_INVALID"}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (hints & names[i].bit)
            printf("A scan would set the hint bit %s.\n", names[i].name);
}

static void say_no_tuple(uint32_t block, unsigned line, uint32_t pointer)
{
    printf("(%u,%u) is not visible.\n", block, line);
    if (line_state(pointer) == LP_REDIRECT)
        printf("It holds no tuple: pruning left a redirect to (%u,%u), which only index scans follow.\n",
               block, line_offset(pointer));
    else if (line_state(pointer) == LP_DEAD)
        puts("It holds no tuple: pruning left a dead line pointer, for vacuum to free.");
    else
        puts("It holds no tuple: the line pointer is unused.");
}

static bool explain_line(const struct capture *capture, uint32_t block, const uint8_t *page, unsigned line,
                         struct error *err)
{
    const struct reader reader = dataset_reader(&capture->dataset);
    const uint32_t pointer = page_line(page, line);
    struct fault fault = {0};

    if (line_state(pointer) != LP_NORMAL) {
        say_no_tuple(block, line, pointer);
        return true;
    }
    if (page_skips_tests(page, reader.snapshot)) {
        printf("(%u,%u) is visible.\nIts page is flagged all-visible, so a scan returns every tuple without "
               "a test.\n",
               block, line);
        return true;
    }
    const uint8_t *tuple = page + line_offset(pointer);
    const struct verdict verdict = tuple_judge(&reader, tuple, &fault);

    fault.line = (uint16_t)line;
    if (fault.kind != FAULT_NONE)
        return capture_fault(capture, block, &fault, err);
    printf("(%u,%u) is %s.\n", block, line, verdict.visible ? "visible" : "not visible");
    if (page_is_all_visible(page))
        puts("Its page is flagged all-visible, but a standby does not trust that.");
    say_inserter(&reader, tuple, verdict.inserter);
    say_deleter(&reader, tuple, verdict.deleter);
    say_hints(verdict.new_hints);
    return true;
}

bool why_parse(const char *text, struct ctid *ctid, struct error *err)
{
    char block_digits[12];
    char line_digits[12];
    uint64_t block;
    uint64_t line;
    int end = 0;

    if (sscanf(text, strchr(text, '(') != NULL ? " ( %11[0-9] , %11[0-9] ) %n" : " %11[0-9] , %11[0-9] %n",
               block_digits, line_digits, &end) != 2 ||
        end == 0 || text[end] != '\0' || !number_parse(block_digits, 0, UINT32_MAX, &block) ||
        !number_parse(line_digits, 1, UINT16_MAX, &line))
        return error_set(err, ERROR_INPUT,
                         "--why: \"%s\" is not a ctid; write '(block,offset)', offsets from 1", text);
    *ctid = (struct ctid){(uint32_t)block, (unsigned)line};
    return true;
}

bool why_explain(const struct capture *capture, struct ctid ctid, struct error *err)
{
    uint8_t page[PAGE_BYTES];

    if (!capture_read_page(capture, ctid.block, page, err))
        return false;
    if (ctid.line > page_line_count(page))
        return error_set(err, ERROR_INPUT, "--why: there is no (%u,%u): that block has %u line pointers",
                         ctid.block, ctid.line, page_line_count(page));
    return explain_line(capture, ctid.block, page, ctid.line, err);
}
