#include "postgres/capture/segments.h"

#include "mvcc/xid.h"
#include "workloads/capture/segments.h"

static void want(struct segment_needs *needs, enum log_kind log, uint32_t entry)
{
    needs->wanted[log][log_segment_of(log, entry)] = true;
}

/* Hinted XIDs count too: a benchmark of first scans takes the hints away. */
static void note_xid(struct segment_needs *needs, const struct reader *reader, uint32_t xid,
                     struct fault *gap)
{
    while (xid_is_normal(xid)) {
        want(needs, LOG_CLOG, xid);
        if (xid - reader->snapshot->xmin >= snapshot_window(reader->snapshot))
            return;
        want(needs, LOG_SUBTRANS, xid);
        xid = subtrans_parent(&reader->logs->subtrans, xid, gap);
    }
}

static void note_multixact(struct segment_needs *needs, const struct reader *reader, uint32_t multi,
                           struct fault *gap)
{
    struct member_cursor cursor = multi_members(&reader->logs->multis, multi, gap);
    struct multi_member member;

    want(needs, LOG_MULTI_OFFSETS, multi);
    want(needs, LOG_MULTI_OFFSETS, multi_next_id(multi));
    if (cursor.count == 0)
        return;
    want(needs, LOG_MULTI_MEMBERS, cursor.first);
    while (multi_next_member(&cursor, &member, gap))
        note_xid(needs, reader, member.xid, gap);
    /* The walk stops just past the last member, or past the first one whose segment is not here yet. */
    want(needs, LOG_MULTI_MEMBERS, cursor.next - 1);
}

void segments_note_page(struct segment_needs *needs, const struct reader *reader, const uint8_t *page)
{
    struct fault gap = {0};

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        const uint8_t *tuple = page_tuple(page, line);

        if (tuple == NULL)
            continue;
        const unsigned infomask = tuple_infomask(tuple);

        if (!infomask_is_frozen(infomask))
            note_xid(needs, reader, tuple_xmin(tuple), &gap);
        if (infomask & HEAP_MOVED)
            note_xid(needs, reader, tuple_command(tuple), &gap);
        if (infomask & HEAP_XMAX_IS_MULTI)
            note_multixact(needs, reader, tuple_xmax(tuple), &gap);
        else
            note_xid(needs, reader, tuple_xmax(tuple), &gap);
    }
    needs->may_need_more |= gap.kind != FAULT_NONE;
}

struct segment_copy {
    const struct staging *staging;
    struct segment_path name;
    bool saved;
};

static bool save_segment(void *context, const uint8_t *data, size_t size, struct error *err)
{
    struct segment_copy *copy = context;

    /* The server may be halfway through adding a page, which is then too new to matter. */
    size -= size % SLRU_PAGE_BYTES;
    if (size == 0)
        return true;
    copy->saved = true;
    return staging_write(copy->staging, copy->name.text, data, size, err);
}

/* A segment that the server lacks is passed over: the final check shows whether it mattered. */
static bool copy_wanted(struct segment_needs *needs, struct connection *connection,
                        const struct staging *staging, bool *got_any, struct error *err)
{
    struct segment_copy copy = {.staging = staging};

    for (enum log_kind log = 0; log < LOG_KINDS; log++) {
        for (uint32_t number = 0; number < LOG_SEGMENTS_MAX; number++) {
            if (!needs->wanted[log][number] || needs->asked[log][number])
                continue;
            needs->asked[log][number] = true;
            copy.name = segment_path(log, number);
            if (!server_stream(connection->server, "SELECT pg_read_binary_file($1, 0, 32 * 8192, true)",
                               PARAMETERS(copy.name.text), save_segment, &copy, err) ||
                !transaction_refresh(connection, err))
                return false;
        }
    }
    *got_any = copy.saved;
    return true;
}

struct heap_pass {
    struct segment_needs *needs;
    struct reader reader;
    struct connection *connection;
};

static bool note_saved_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    const uint32_t pages_between_refreshes = 1024;
    struct heap_pass *pass = context;

    segments_note_page(pass->needs, &pass->reader, page);
    return (block + 1) % pages_between_refreshes != 0 || transaction_refresh(pass->connection, err);
}

/* Goes over the saved pages with the segments copied so far, which may lead to others. */
static bool note_saved_pages(struct segment_needs *needs, struct connection *connection,
                             const struct staging *staging, struct error *err)
{
    struct capture capture;

    if (!capture_open(&capture, staging->path, err))
        return false;
    struct heap_pass pass = {needs, dataset_reader(&capture.dataset), connection};

    needs->may_need_more = false;
    const bool done = capture_each_page(&capture, note_saved_page, &pass, err);

    capture_close(&capture);
    return done;
}

bool segments_copy(struct segment_needs *needs, const struct snapshot *snapshot,
                   struct connection *connection, const struct staging *staging, struct error *err)
{
    if (!staging_make_directory(staging, "pg_multixact", err))
        return false;
    for (enum log_kind log = 0; log < LOG_KINDS; log++)
        if (!staging_make_directory(staging, log_layouts[log].directory, err))
            return false;

    /* So that even the capture of an empty or frozen table has a clog. */
    want(needs, LOG_CLOG, snapshot->xmax - 1);
    for (;;) {
        bool got_any;

        if (!copy_wanted(needs, connection, staging, &got_any, err))
            return false;
        if (!got_any || !needs->may_need_more)
            return true;
        if (!note_saved_pages(needs, connection, staging, err))
            return false;
    }
}
