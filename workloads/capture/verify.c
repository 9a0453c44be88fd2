#include "workloads/capture/verify.h"

#include <ctype.h>
#include <unistd.h>

#include "common/file.h"
#include "common/number.h"
#include "mvcc/visibility.h"
#include "workloads/ctid_printer.h"

#define EXPECTED_FILE "expected.ctid"
#define BUFFER_BYTES (1u << 16)
#define LOOKAHEAD_BYTES (1u << 13) /* more than one page's ctids take */

/* A ctid as one number, so that physical order is numeric order. */
#define LINE_BITS 16
#define NO_CTID UINT64_MAX

struct verifier {
    const struct capture *capture;
    visible_lines_fn *scan;
    void *context;

    /* expected.ctid, which may be larger than memory. */
    struct path path;
    int file; /* -1 if the capture has none */
    uint64_t size;
    uint64_t offset; /* of the first byte that is not in the buffer */
    const char *at;
    char *end;
    size_t line_number;
    uint64_t previous;
    char buffer[BUFFER_BYTES + 1];
    struct ctid_printer printer;
};

/* Leaves LOOKAHEAD_BYTES, or the rest of the file, at verifier->at, and a NUL after the last of them. */
static bool read_ahead(struct verifier *verifier, struct error *err)
{
    const size_t kept = (size_t)(verifier->end - verifier->at);
    const size_t added = min_u64(BUFFER_BYTES - kept, verifier->size - verifier->offset);

    if (kept >= LOOKAHEAD_BYTES || added == 0)
        return true;
    verifier->at = memmove(verifier->buffer, verifier->at, kept);
    verifier->end = verifier->buffer + kept + added;
    *verifier->end = '\0';
    verifier->offset += added;
    return file_read_at(verifier->file, verifier->buffer + kept, added, verifier->offset - added, err);
}

static void skip_spaces(struct verifier *verifier)
{
    while (isspace((unsigned char)*verifier->at))
        verifier->line_number += *verifier->at++ == '\n';
}

static bool take(struct verifier *verifier, char character)
{
    skip_spaces(verifier);
    if (*verifier->at != character)
        return false;
    verifier->at++;
    skip_spaces(verifier);
    return true;
}

static bool next_expected(struct verifier *verifier, uint64_t *ctid, struct error *err)
{
    uint64_t block;
    uint64_t line;

    do {
        skip_spaces(verifier);
        if (!read_ahead(verifier, err))
            return false;
    } while (isspace((unsigned char)*verifier->at));
    *ctid = NO_CTID;
    if (verifier->at == verifier->end)
        return true;
    if (!take(verifier, '(') || !number_take(&verifier->at, UINT32_MAX, &block) || !take(verifier, ',') ||
        !number_take(&verifier->at, UINT16_MAX, &line) || (skip_spaces(verifier), *verifier->at != ')'))
        return error_set(err, ERROR_INPUT, "expected (block,offset)");
    verifier->at++;
    *ctid = block << LINE_BITS | line;
    if (*ctid <= verifier->previous)
        return error_set(err, ERROR_INPUT, "the ctids are not in ascending order");
    verifier->previous = *ctid;
    return true;
}

static const char *likely_cause(const struct capture *capture, uint32_t block, unsigned line,
                                bool server_sees)
{
    struct xact_logs logs = capture->dataset.logs;
    const struct reader reader = {.snapshot = &capture->dataset.snapshot, .logs = &logs};
    _Alignas(TUPLE_ALIGN) uint8_t page[PAGE_BYTES];

    if (!capture_read_page(capture, block, page, &(struct error){0}) || line == 0 ||
        line > page_line_count(page) || page_tuple(page, line) == NULL)
        return "heap has no such tuple, so it was cut short or is from another capture";
    /* This makes the verdict say whether it rests on a status that pg_xact lacks. */
    logs.complete = false;

    const struct verdict verdict = tuple_judge(&reader, page_tuple(page, line), &(struct fault){0});

    if ((verdict.visible || page_skips_tests(page, reader.snapshot)) == server_sees)
        return "the reference rule agrees with the server, so this is a bug in visbench's kernel";
    if (verdict.presumed)
        return "pg_xact has no status for its transaction, so pg_xact is probably damaged or was copied "
               "before a checkpoint; capture the table again";
    return "a file is probably damaged, cut short or from another capture; capture the table again";
}

static bool expect(struct verifier *verifier, uint64_t found, struct error *err)
{
    uint64_t expected;

    if (!next_expected(verifier, &expected, err))
        return error_locate(err, "%s: line %zu", verifier->path.text, verifier->line_number);
    if (expected == found)
        return true;
    const bool server_sees = expected < found;
    const uint32_t block = (uint32_t)(min_u64(expected, found) >> LINE_BITS);
    const uint16_t line = (uint16_t)min_u64(expected, found);

    return error_set(err, ERROR_FAILED, "%s: the server %s (%u,%u), but a scan of the capture %s: %s",
                     verifier->path.text, server_sees ? "sees" : "does not see", block, line,
                     server_sees ? "does not" : "does",
                     likely_cause(verifier->capture, block, line, server_sees));
}

/* Nearly every file is just as capture wrote it, and comparing text is several times faster than parsing. */
static bool take_same_text(struct verifier *verifier, uint32_t block, const uint16_t *lines, size_t count)
{
    const size_t length = ctid_printer_format(&verifier->printer, block, lines, count);

    if (length > (size_t)(verifier->end - verifier->at) ||
        memcmp(verifier->at, verifier->printer.buffer, length) != 0)
        return false;
    verifier->at += length;
    verifier->line_number += count;
    verifier->previous = (uint64_t)block << LINE_BITS | lines[count - 1];
    return true;
}

static bool verify_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    struct verifier *verifier = context;
    uint16_t lines[PAGE_LINES_ROOM];
    struct fault fault = {0};
    const int count = verifier->scan(verifier->context, page, lines, &fault);

    if (count < 0)
        return capture_fault(verifier->capture, block, &fault, err);
    if (verifier->file < 0 || count == 0)
        return true;
    skip_spaces(verifier);
    if (!read_ahead(verifier, err))
        return error_locate(err, "%s", verifier->path.text);
    if (take_same_text(verifier, block, lines, (size_t)count))
        return true;
    for (int i = 0; i < count; i++)
        if (!expect(verifier, (uint64_t)block << LINE_BITS | lines[i], err))
            return false;
    return true;
}

static bool open_expected(struct verifier *verifier, struct error *err)
{
    verifier->path = path_join(verifier->capture->directory, EXPECTED_FILE);
    verifier->at = verifier->end = verifier->buffer;
    verifier->line_number = 1;
    ctid_printer_start(&verifier->printer, NULL);
    verifier->file = file_open(verifier->path.text, &verifier->size, err);
    if (verifier->file < 0 || !read_ahead(verifier, err))
        return error_locate(err, "%s", verifier->path.text);
    if (strncmp(verifier->at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        verifier->at += strlen(BYTE_ORDER_MARK);
    return true;
}

bool capture_has_expected(const struct capture *capture)
{
    return file_exists(path_join(capture->directory, EXPECTED_FILE).text);
}

bool capture_verify_with(const struct capture *capture, visible_lines_fn *scan, void *context,
                         struct error *err)
{
    struct verifier verifier = {.capture = capture, .scan = scan, .context = context, .file = -1};

    if (!capture_has_expected(capture))
        return capture_each_page(capture, verify_page, &verifier, err);

    const bool agrees = open_expected(&verifier, err) &&
                        capture_each_page(capture, verify_page, &verifier, err) &&
                        expect(&verifier, NO_CTID, err);

    if (verifier.file >= 0)
        close(verifier.file);
    return agrees;
}

static int reference_lines(void *reader, uint8_t *page, uint16_t *lines, struct fault *fault)
{
    return page_visible_lines(reader, page, lines, fault);
}

bool capture_verify(const struct capture *capture, struct error *err)
{
    struct reader reader = dataset_reader(&capture->dataset);

    return capture_verify_with(capture, reference_lines, &reader, err);
}
