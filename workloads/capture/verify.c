/* The reference rule's answer, held against the server's as both stream past. */
#include "workloads/capture/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file.h"
#include "mvcc/visibility.h"

/* A ctid as one number, so that physical order is numeric order. */
#define LINE_BITS 16
#define NO_CTID UINT64_MAX

struct verifier {
    const struct capture *capture;
    struct path path;
    FILE *expected; /* NULL if the capture has no answer */
    int next;       /* the character after those used */
    size_t line;
    uint64_t previous;
};

static void advance(struct verifier *verifier)
{
    verifier->line += verifier->next == '\n';
    verifier->next = getc_unlocked(verifier->expected);
}

static void skip_spaces(struct verifier *verifier)
{
    while (isspace(verifier->next))
        advance(verifier);
}

static bool take(struct verifier *verifier, int character)
{
    skip_spaces(verifier);
    if (verifier->next != character)
        return false;
    advance(verifier);
    return true;
}

static bool take_number(struct verifier *verifier, uint64_t most, uint64_t *value)
{
    skip_spaces(verifier);
    const bool has_digits = isdigit(verifier->next);

    for (*value = 0; isdigit(verifier->next) && *value <= most; advance(verifier))
        *value = *value * 10 + (uint64_t)(verifier->next - '0');
    return has_digits && *value <= most;
}

static bool next_expected(struct verifier *verifier, uint64_t *ctid, struct error *err)
{
    uint64_t block;
    uint64_t line;

    *ctid = NO_CTID;
    skip_spaces(verifier);
    if (verifier->next == EOF)
        return !ferror(verifier->expected) || error_set(err, ERROR_INPUT, "cannot read: %s", strerror(errno));
    if (!take(verifier, '(') || !take_number(verifier, UINT32_MAX, &block) || !take(verifier, ',') ||
        !take_number(verifier, UINT16_MAX, &line) || !take(verifier, ')'))
        return error_set(err, ERROR_INPUT, "expected (block,offset)");
    *ctid = block << LINE_BITS | line;
    if (*ctid <= verifier->previous)
        return error_set(err, ERROR_INPUT, "the ctids are not in ascending order");
    verifier->previous = *ctid;
    return true;
}

static bool expect(struct verifier *verifier, uint64_t found, struct error *err)
{
    uint64_t expected;

    if (!next_expected(verifier, &expected, err))
        return error_locate(err, "%s: line %zu", verifier->path.text, verifier->line);
    if (expected == found)
        return true;
    const uint64_t odd = min_u64(expected, found);

    return error_set(err, ERROR_FAILED, "%s: the server %s (%u,%u), but by the reference rule it is %s",
                     verifier->path.text, odd == expected ? "sees" : "does not see",
                     (uint32_t)(odd >> LINE_BITS), (uint16_t)odd,
                     odd == expected ? "not visible" : "visible");
}

static bool verify_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    struct verifier *verifier = context;
    const struct reader reader = dataset_reader(&verifier->capture->dataset);
    uint16_t lines[PAGE_LINES_ROOM];
    struct fault fault = {0};
    const int count = page_visible_lines(&reader, page, lines, &fault);

    if (count < 0)
        return capture_fault(verifier->capture, block, &fault, err);
    for (int i = 0; verifier->expected != NULL && i < count; i++)
        if (!expect(verifier, (uint64_t)block << LINE_BITS | lines[i], err))
            return false;
    return true;
}

static bool open_expected(struct verifier *verifier, struct error *err)
{
    uint64_t size;
    const int file = file_open(verifier->path.text, &size, err);

    if (file < 0)
        return error_locate(err, "%s", verifier->path.text);
    verifier->expected = fdopen(file, "r");
    if (verifier->expected == NULL) {
        close(file);
        return error_out_of_memory(err);
    }
    advance(verifier);
    for (const char *mark = BYTE_ORDER_MARK; *mark != '\0' && take(verifier, (unsigned char)*mark);)
        mark++;
    return true;
}

bool capture_verify(const struct capture *capture, struct error *err)
{
    struct verifier verifier = {
        .capture = capture, .path = path_join(capture->directory, "expected.ctid"), .line = 1};

    if (!file_exists(verifier.path.text))
        return capture_each_page(capture, verify_page, &verifier, err);
    if (!open_expected(&verifier, err))
        return false;
    const bool agrees =
        capture_each_page(capture, verify_page, &verifier, err) && expect(&verifier, NO_CTID, err);

    fclose(verifier.expected);
    return agrees;
}
