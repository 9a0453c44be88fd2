#include "postgres/capture/rows.h"

#include <endian.h>
#include <inttypes.h>
#include <unistd.h>

#define BATCH_PAGES 128u

/* An array in binary form: a header, then for each tid its length, block and line, all big-endian. */
#define ARRAY_HEADER_BYTES 20u
#define ARRAY_TID_BYTES 10u

struct download {
    const struct row_source *source;
    const char *name;
    FILE *file;
    uint32_t pages_done;

    const struct reader *reader; /* for pages */
    struct segment_needs *needs;
    uint64_t row_count; /* for ctids */
};

static void advance(struct download *download, uint32_t pages)
{
    const uint64_t total = download->source->page_count;
    const uint64_t before = download->pages_done * UINT64_C(100) / total;

    download->pages_done = (uint32_t)min_u64(total, (uint64_t)download->pages_done + pages);
    const uint64_t percent = download->pages_done * UINT64_C(100) / total;

    if (percent != before && isatty(STDERR_FILENO))
        fprintf(stderr, "\r%s: %" PRIu32 " of %" PRIu64 " pages (%" PRIu64 "%%)\033[K", download->name,
                download->pages_done, total, percent);
}

static bool append(struct download *download, const void *data, size_t size, struct error *err)
{
    return fwrite(data, 1, size, download->file) == size ||
           staging_write_failed(download->source->staging, download->name, err);
}

/* The query gets the first block and the last. */
static bool download_file(struct download *download, const char *sql, server_row_fn *take, struct error *err)
{
    const struct row_source *source = download->source;
    static char buffer[1 << 20];
    char first[24];
    char last[24];

    download->file = staging_create(source->staging, download->name, err);
    if (download->file == NULL)
        return false;
    setvbuf(download->file, buffer, _IOFBF, sizeof buffer);
    snprintf(first, sizeof first, "%" PRIu32, source->first_block);
    snprintf(last, sizeof last, "%" PRId64, (int64_t)source->first_block + source->page_count - 1);

    const bool filled = server_stream(source->server, sql, PARAMETERS(first, last), take, download, err);

    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    return staging_close(source->staging, download->name, download->file, filled, err);
}

/* Starts from zeroes and adds what is known to be harmless. The checksum would give short values away. */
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
    const uint32_t block = download->source->first_block + download->pages_done;
    uint8_t kept[PAGE_BYTES];

    if (size != PAGE_BYTES)
        return error_set(err, ERROR_FAILED, "the server sent %zu bytes for block %" PRIu32, size, block);
    if (!page_check(page, err))
        return error_locate(err, "%s, block %" PRIu32, download->source->table->name, block);
    keep_only_headers(page, kept);
    segments_note_page(download->needs, download->reader, kept);
    advance(download, 1);
    return append(download, kept, sizeof kept, err);
}

bool rows_copy_pages(const struct row_source *source, const struct snapshot *snapshot,
                     struct segment_needs *needs, struct error *err)
{
    const struct xact_logs no_logs = {0};
    const struct reader reader = {.snapshot = snapshot, .logs = &no_logs};
    struct download download = {.source = source, .name = "heap", .reader = &reader, .needs = needs};
    char sql[512];

    snprintf(sql, sizeof sql, "SELECT %s((SELECT %s::regclass::text), generate_series($1::int8, $2::int8))",
             source->table->page_reader, source->table->oid);
    return download_file(&download, sql, take_page, err);
}

/* Writes backwards from end, and returns where the number starts. printf would cost more than the server. */
static char *put_number_before(char *end, uint32_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while ((number /= 10) != 0);
    return end;
}

static bool take_ctids(void *context, const uint8_t *array, size_t size, struct error *err)
{
    static char text[BATCH_PAGES * PAGE_LINES_MAX * sizeof "(4294967295,65535)"];
    struct download *download = context;
    const size_t count = size < ARRAY_HEADER_BYTES ? 0 : (size - ARRAY_HEADER_BYTES) / ARRAY_TID_BYTES;
    char *const end = text + sizeof text;
    char *start = end;

    if (count > BATCH_PAGES * PAGE_LINES_MAX)
        return error_set(err, ERROR_FAILED, "the server sent more rows than %u pages can hold", BATCH_PAGES);
    for (size_t i = count; i-- > 0;) {
        const uint8_t *tid = array + ARRAY_HEADER_BYTES + i * ARRAY_TID_BYTES + 4;

        *--start = '\n';
        *--start = ')';
        start = put_number_before(start, be16toh(load_u16(tid + 4)));
        *--start = ',';
        start = put_number_before(start, be32toh(load_u32(tid)));
        *--start = '(';
    }
    download->row_count += count;
    advance(download, BATCH_PAGES);
    return append(download, start, (size_t)(end - start), err);
}

bool rows_copy_visible(const struct row_source *source, uint64_t *row_count, struct error *err)
{
    /* This leaves only a TID range scan, which goes in ctid order with no sort. The final check relies on it.
     */
    static const char settings[] = "SET LOCAL row_security = off; SET LOCAL enable_tidscan = on;"
                                   "SET LOCAL enable_seqscan = off; SET LOCAL jit = off;"
                                   "SET LOCAL max_parallel_workers_per_gather = 0";
    struct download download = {.source = source, .name = "expected.ctid"};
    char sql[768];

    snprintf(sql, sizeof sql,
             "SELECT ARRAY(SELECT t.ctid FROM ONLY %s t"
             "  WHERE t.ctid >= (SELECT format('(%%s,0)', batch.block)::tid)"
             "  AND t.ctid <= (SELECT format('(%%s,65535)', least(batch.block + %u, $2))::tid))"
             " FROM generate_series($1::int8, $2::int8, %u) batch(block)",
             source->table->name, BATCH_PAGES - 1, BATCH_PAGES);

    const bool done =
        server_run(source->server, settings, err) && download_file(&download, sql, take_ctids, err);

    *row_count = download.row_count;
    return done;
}
