/*
 * libvisibility: PostgreSQL's MVCC visibility rules, on its own page and log formats, with the fastest
 * kernels that this CPU has.
 *
 * Only the calls that return a handle, and vis_logs_add_segment(), allocate. Arrays are borrowed, never
 * copied: they must outlive the handle that was given them. A call that takes a const handle may run in any
 * number of threads at once. error is written only on failure, and may not be NULL.
 */
#ifndef VISIBILITY_H
#define VISIBILITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define VIS_PAGE_BYTES 8192
#define VIS_LINES_ROOM 384 /* more than a page's 291 lines, so that a vector can be stored whole */

struct vis_error {
    char message[256];
};

/*
 * What a cluster has recorded about its transactions. A call that needs an absent page of it fails.
 *
 * For the answers to be right, the logs must be at least as new as the snapshot: they must hold the outcome
 * of every transaction that ended before it was taken, and the parents and multixacts made before it. A
 * running server's files are that fresh only after a checkpoint that began after the snapshot.
 *
 * A transaction that has ended with no status has either crashed or is missing from a stale commit log, and
 * nothing tells the two apart. vis_page_judge() leaves its tuples undecided, and vis_page_scan() presumes a
 * crash. Neither gives such a tuple a hint, so stale logs can cause a wrong answer but cannot damage a page.
 */
struct vis_logs;

/* Starts with no log at all. NULL if memory ran out. */
struct vis_logs *vis_logs_create(struct vis_error *error);
void vis_logs_free(struct vis_logs *logs);

/*
 * Gives the commit log as whole pages of pg_xact, end to end and 4-byte aligned. They start at first_xid, a
 * multiple of 32,768, and may run across 2^32.
 */
bool vis_logs_set_clog(struct vis_logs *logs, uint32_t first_xid, const void *pages, size_t bytes,
                       struct vis_error *error);

enum vis_log {
    VIS_SUBTRANS,          /* pg_subtrans */
    VIS_MULTIXACT_OFFSETS, /* pg_multixact/offsets */
    VIS_MULTIXACT_MEMBERS, /* pg_multixact/members */
};

/* Gives one segment file: up to 32 whole pages, 4-byte aligned. number is its name, read as hexadecimal. */
bool vis_logs_add_segment(struct vis_logs *logs, enum vis_log log, uint32_t number, const void *pages,
                          size_t bytes, struct vis_error *error);

/* Says where the newest multixact ends. Without this, it ends where the written members do. */
void vis_logs_set_next_multixact(struct vis_logs *logs, uint32_t next_id, uint32_t next_offset);

/*
 * Promises that the commit log is the live one, or was copied at one instant after every page to be scanned.
 * An overflowed snapshot then needs almost no pg_subtrans, and none is read in advance. Logs that are still
 * being written need this call. Files copied from a running server do not qualify.
 */
void vis_logs_promise_current(struct vis_logs *logs);

/* The fields of PostgreSQL's snapshot. Lists may be in any order, and NULL when empty. */
struct vis_snapshot_data {
    uint32_t xmin;
    uint32_t xmax;
    const uint32_t *xip; /* running top-level XIDs, in [xmin, xmax) */
    size_t xip_count;
    const uint32_t *subxip; /* their sub-XIDs */
    size_t subxip_count;
    bool overflowed;  /* some sub-XIDs are known only to pg_subtrans */
    bool in_recovery; /* taken on a standby: top-level XIDs are in subxip too */
};

/* The commands that inserted and deleted a tuple which one transaction did both to. */
struct vis_combo_command {
    uint32_t cmin;
    uint32_t cmax;
};

/* The reader's own transaction. */
struct vis_own_xact {
    const uint32_t *xids; /* the top-level XID, then the sub-XIDs not rolled back, oldest first */
    size_t xid_count;
    uint32_t command;                       /* changes made by earlier commands are visible */
    const struct vis_combo_command *combos; /* indexed by combo command ID */
    size_t combo_count;
};

/* A snapshot made ready for lookups and scans. */
struct vis_snapshot;

/* What a snapshot is mostly for. */
enum vis_use {
    VIS_FOR_PAGES,       /* vis_page_judge() and vis_page_scan() */
    VIS_FOR_XID_BATCHES, /* vis_xids_running() */
    VIS_FOR_SINGLE_XIDS, /* vis_xid_running() */
};

/*
 * expected is roughly how many tuples or XIDs will be asked about. It and use decide what is worth preparing;
 * every call gives the same answers whatever they are. own is NULL for a reader that has written nothing.
 * logs must outlive the result, and be given nothing more meanwhile. NULL on failure.
 */
struct vis_snapshot *vis_snapshot_prepare(const struct vis_snapshot_data *data, const struct vis_logs *logs,
                                          const struct vis_own_xact *own, enum vis_use use, uint64_t expected,
                                          struct vis_error *error);
void vis_snapshot_free(struct vis_snapshot *snapshot);

/* The answer to a question about an XID. */
enum {
    VIS_NO,
    VIS_YES,
    VIS_UNKNOWN, /* a log is absent or corrupt; see vis_xid_check() */
};

/* As XidInMVCCSnapshot. It says nothing of commit or abort. Arrays have any length, and need no padding. */
uint8_t vis_xid_running(const struct vis_snapshot *snapshot, uint32_t xid);
void vis_xids_running(const struct vis_snapshot *snapshot, const uint32_t *xids, size_t count,
                      uint8_t *answers);

/* As TransactionIdDidCommit: what the commit log says, even of an XID that the snapshot counts as running. */
uint8_t vis_xid_committed(const struct vis_snapshot *snapshot, uint32_t xid);
void vis_xids_committed(const struct vis_snapshot *snapshot, const uint32_t *xids, size_t count,
                        uint8_t *answers);

/* Fails, with the reason, if either question about this XID gets VIS_UNKNOWN. */
bool vis_xid_check(const struct vis_snapshot *snapshot, uint32_t xid, struct vis_error *error);

/* Whether VIS_PAGE_BYTES bytes are a sound heap page. Check a page from outside first: on a damaged one, the
 * calls below stay within the page and their arrays, but their answers may mean nothing. */
bool vis_page_check(const void *page, struct vis_error *error);

/* Bits that a server would OR into a tuple's infomask, once the commit that they record is flushed. */
struct vis_hint {
    uint16_t tuple_offset; /* in bytes from the start of the page; the infomask is 20 bytes further on */
    uint16_t bits;
};

/* Lines are offset numbers, ascending from 1. A line in neither list has no tuple, or an invisible one. */
struct vis_page_answer {
    size_t visible_count;
    size_t undecided_count;
    size_t hint_count;
    uint16_t visible[VIS_LINES_ROOM];
    uint16_t undecided[VIS_LINES_ROOM]; /* the logs lack something that these need; they get no hint */
    struct vis_hint hints[VIS_LINES_ROOM];
};

/*
 * Decides what the logs can about an 8-byte aligned page, and only reads it. The caller settles the undecided
 * lines its own way, and stores the hints or not. Fails only on a damaged page. next_page, which may be NULL,
 * is only prefetched.
 */
bool vis_page_judge(const struct vis_snapshot *snapshot, const void *page, const void *next_page,
                    struct vis_page_answer *answer, struct vis_error *error);

/*
 * Writes the page's visible lines to lines[VIS_LINES_ROOM] and returns their count, or -1 on failure. Stores
 * the hints at once; threads may scan one page together. That is not safe on a live server's buffers, where a
 * hint must wait for its commit to be flushed: use vis_page_judge() there.
 */
int vis_page_scan(const struct vis_snapshot *snapshot, void *page, const void *next_page, uint16_t *lines,
                  struct vis_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
