#include "postgres/capture/rows.h"

#include <endian.h>
#include <inttypes.h>

#include "common/progress.h"
#include "workloads/ctid_printer.h"

/*
 * Each statement is short, so that we can give way between them. Its answer also fits a Unix socket's buffer:
 * if we are suspended, no timeout frees a server that is blocked in writing to one. TCP has tcp_user_timeout.
 */
#define UNIX_BATCH_BYTES (128u << 10)
#define TCP_BATCH_BYTES (1u << 20)

/* An array in binary form: a header, then each tid's length, block and offset number, all big-endian. */
#define ARRAY_HEADER_BYTES 20u
#define ARRAY_TID_BYTES 10u

struct download {
    const struct block_range *range;
    const char *name;
    const char *sql;     /* takes a batch's first block and its last */
    unsigned page_bytes; /* the most that the server sends for one block */
    server_row_fn *take;
    FILE *file;

    /* For pages. */
    uint32_t next_block;
    const struct reader *reader;
    struct segment_needs *needs;

    /* For ctids. */
    struct ctid_printer *printer;
    uint64_t row_count;
};

static bool write_failed(const struct download *download, struct error *err)
{
    return staging_write_failed(download->range->staging, download->name, err);
}

static bool download_batches(struct download *download, struct error *err)
{
    const struct block_range *range = download->range;
    struct table_lock *lock = range->lock;
    const unsigned batch_pages =
        (lock->table->on_unix_socket ? UNIX_BATCH_BYTES : TCP_BATCH_BYTES) / download->page_bytes;
    struct progress progress = progress_start(range->page_count);
    bool going = true;

    while (going && progress.done < progress.total) {
        const uint64_t first = range->first_block + progress.done;
        const uint64_t count = min_u64(batch_pages, progress.total - progress.done);

        progress_draw(&progress, "%s", download->name);
        going = lock_give_way(lock, err) &&
                server_stream(lock->connection->server, download->sql,
                              PARAMETERS(number_text(first).text, number_text(first + count - 1).text),
                              download->take, download, err);
        progress.done += count;
    }
    progress_erase(&progress);
    return going;
}

static bool create_file(struct download *download, struct error *err)
{
    static char buffer[1 << 20];

    download->file = staging_create(download->range->staging, download->name, err);
    if (download->file == NULL)
        return false;
    setvbuf(download->file, buffer, _IOFBF, sizeof buffer);
    return true;
}

/* Copies onto zeroes only what holds no data. Short values could be worked out from the checksum. */
static void keep_only_headers(const uint8_t *page, uint8_t *kept)
{
    const unsigned count = page_line_count(page);

    memset(kept, 0, PAGE_BYTES);
    memcpy(kept, page, PAGE_HEADER_BYTES + count * 4);
    store_u16(kept + PAGE_CHECKSUM_AT, 0);
    for (unsigned line = 1; line <= count; line++) {
        const uint8_t *tuple = page_tuple(page, line);

        if (tuple != NULL)
            memcpy(kept + (tuple - page), tuple, TUPLE_HEADER_BYTES);
    }
}

static bool take_page(void *context, const uint8_t *page, size_t size, struct error *err)
{
    struct download *download = context;
    const uint32_t block = download->next_block++;
    uint8_t kept[PAGE_BYTES];

    if (size != PAGE_BYTES)
        return error_set(err, ERROR_FAILED, "the server sent %zu bytes for block %" PRIu32, size, block);
    if (!page_check(page, err))
        return error_locate(err, "%s, block %" PRIu32, download->range->lock->table->name, block);
    keep_only_headers(page, kept);
    segments_note_page(download->needs, download->reader, kept);
    return fwrite(kept, sizeof kept, 1, download->file) == 1 || write_failed(download, err);
}

bool rows_copy_pages(const struct block_range *range, const struct snapshot *snapshot,
                     struct segment_needs *needs, struct error *err)
{
    const struct table *table = range->lock->table;
    const struct xact_logs no_logs = {0};
    const struct reader reader = {.snapshot = snapshot, .logs = &no_logs};
    char sql[sizeof table->page_reader + 128];
    struct download download = {.range = range,
                                .name = "heap",
                                .sql = sql,
                                .page_bytes = PAGE_BYTES,
                                .take = take_page,
                                .next_block = range->first_block,
                                .reader = &reader,
                                .needs = needs};

    snprintf(sql, sizeof sql, "SELECT %s((SELECT %s::regclass::text), generate_series($1::int8, $2::int8))",
             table->page_reader, table->oid);
    return create_file(&download, err) &&
           staging_close(range->staging, download.name, download.file, download_batches(&download, err), err);
}

static bool take_ctids(void *context, const uint8_t *array, size_t size, struct error *err)
{
    struct download *download = context;
    const size_t count = size < ARRAY_HEADER_BYTES ? 0 : (size - ARRAY_HEADER_BYTES) / ARRAY_TID_BYTES;
    uint16_t offsets[PAGE_LINES_MAX];
    size_t held = 0;

    for (size_t i = 0; i < count; i++) {
        const uint8_t *tid = array + ARRAY_HEADER_BYTES + i * ARRAY_TID_BYTES + 4;
        const uint16_t offset = be16toh(load_u16(tid + 4));

        if (offset > PAGE_LINES_MAX || held == PAGE_LINES_MAX)
            return error_set(err, ERROR_FAILED, "the server sent more rows than a page can hold");
        offsets[held++] = offset;
        if (i + 1 < count && load_u32(tid + ARRAY_TID_BYTES) == load_u32(tid))
            continue;
        if (!ctid_printer_add(download->printer, be32toh(load_u32(tid)), offsets, held))
            return write_failed(download, err);
        held = 0;
    }
    download->row_count += count;
    return true;
}

bool rows_copy_visible(const struct block_range *range, uint64_t *row_count, struct error *err)
{
    /* These leave the planner only a TID range scan, which gives the ctids in order with no sort. */
    static const char settings[] =
        "SET LOCAL row_security = off; SET LOCAL enable_tidscan = on; SET LOCAL enable_seqscan = off";
    const struct table *table = range->lock->table;
    struct ctid_printer printer;
    char sql[sizeof table->name + 256];
    struct download download = {.range = range,
                                .name = "expected.ctid",
                                .sql = sql,
                                .page_bytes = PAGE_LINES_MAX * ARRAY_TID_BYTES,
                                .take = take_ctids,
                                .printer = &printer};

    snprintf(
        sql, sizeof sql,
        "SELECT ARRAY(SELECT t.ctid FROM ONLY %s t WHERE t.ctid >= (SELECT format('(%%s,0)', $1::int8)::tid)"
        " AND t.ctid <= (SELECT format('(%%s,65535)', $2::int8)::tid))",
        table->name);
    if (!server_run(range->lock->connection->server, settings, err) || !create_file(&download, err))
        return false;
    ctid_printer_start(&printer, download.file);

    const bool filled =
        download_batches(&download, err) && (ctid_printer_flush(&printer) || write_failed(&download, err));

    *row_count = download.row_count;
    return staging_close(range->staging, download.name, download.file, filled, err);
}
