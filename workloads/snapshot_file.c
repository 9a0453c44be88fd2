#include "workloads/snapshot_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/file.h"
#include "common/number.h"
#include "mvcc/xid.h"

struct parser {
    const char *at;
    const char *end;
    unsigned line;
    struct error *err;
};

static void skip_blanks(struct parser *parser)
{
    while (parser->at < parser->end && *parser->at != '\n' && isspace((unsigned char)*parser->at))
        parser->at++;
}

static void skip_empty_lines(struct parser *parser)
{
    for (; parser->at < parser->end && isspace((unsigned char)*parser->at); parser->at++)
        parser->line += *parser->at == '\n';
}

static bool take(struct parser *parser, const char *word)
{
    const size_t length = strlen(word);

    if ((size_t)(parser->end - parser->at) < length || strncasecmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    skip_blanks(parser);
    return true;
}

static bool next_key_is(struct parser parser, const char *key)
{
    skip_empty_lines(&parser);
    return take(&parser, key);
}

static bool take_key(struct parser *parser, const char *key)
{
    skip_empty_lines(parser);
    if (take(parser, key) && take(parser, ":"))
        return true;
    return error_set(parser->err, ERROR_INPUT, "line %u: expected \"%s:\"%s", parser->line, key,
                     parser->at == parser->end ? ", but the file ends" : "");
}

static bool skip_field(struct parser *parser, const char *key)
{
    if (!take_key(parser, key))
        return false;
    while (parser->at < parser->end && *parser->at != '\n')
        parser->at++;
    return true;
}

static bool take_number(struct parser *parser, const char *key, uint32_t least, uint32_t most, uint32_t *out)
{
    char digits[32] = ""; /* the text need not end in a NUL, which number_take() relies on */
    const char *after = digits;
    uint64_t value;

    if (!take_key(parser, key))
        return false;
    memcpy(digits, parser->at, min_u64(sizeof digits - 1, (size_t)(parser->end - parser->at)));

    const bool in_range = number_take(&after, most, &value) && value >= least;

    parser->at += after - digits;
    skip_blanks(parser);
    if (!in_range || (parser->at < parser->end && *parser->at != '\n'))
        return error_set(parser->err, ERROR_INPUT, "line %u: %s must be a whole number from %u to %u",
                         parser->line, key, least, most);
    *out = (uint32_t)value;
    return true;
}

static bool take_flag(struct parser *parser, const char *key, bool *flag)
{
    uint32_t value;

    if (!take_number(parser, key, 0, 1, &value))
        return false;
    *flag = value != 0;
    return true;
}

/* Reads a count and its entries. With `within`, each must lie in that snapshot's window. */
static bool take_list(struct parser *parser, const char *count_key, const char *key,
                      const struct snapshot *within, const uint32_t **list, size_t *list_count)
{
    uint32_t count;

    if (!take_number(parser, count_key, 0, SNAPSHOT_XIDS_MAX, &count))
        return false;
    uint32_t *xids = malloc(((size_t)count + 1) * sizeof *xids);

    if (xids == NULL)
        return error_out_of_memory(parser->err);
    *list = xids;
    *list_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!take_number(parser, key, XID_FIRST_NORMAL, UINT32_MAX, &xids[i]))
            return false;
        if (within != NULL && xids[i] - within->xmin >= snapshot_window(within))
            return error_set(parser->err, ERROR_INPUT, "line %u: %s %u is outside [xmin, xmax)", parser->line,
                             key, xids[i]);
    }
    return true;
}

static bool parse_fields(struct parser *parser, struct snapshot *snapshot)
{
    static const char *const unused_keys[] = {"vxid", "pid", "dbid", "iso", "ro"};
    const size_t length = (size_t)(parser->end - parser->at);

    if (memchr(parser->at, '\r', length) != NULL && memchr(parser->at, '\n', length) == NULL)
        return error_set(parser->err, ERROR_INPUT, "line 1: lines end in CR alone; save it with LF or CRLF");
    take(parser, BYTE_ORDER_MARK);
    for (size_t i = 0; i < COUNT_OF(unused_keys); i++)
        if (!skip_field(parser, unused_keys[i]))
            return false;
    if (!take_number(parser, "xmin", XID_FIRST_NORMAL, UINT32_MAX, &snapshot->xmin) ||
        !take_number(parser, "xmax", XID_FIRST_NORMAL, UINT32_MAX, &snapshot->xmax))
        return false;
    if (snapshot_window(snapshot) > INT32_MAX)
        return error_set(parser->err, ERROR_INPUT, "line %u: xmax %u precedes xmin %u", parser->line,
                         snapshot->xmax, snapshot->xmin);
    if (!take_list(parser, "xcnt", "xip", snapshot, &snapshot->xip, &snapshot->xip_count) ||
        !take_flag(parser, "sof", &snapshot->overflowed))
        return false;

    const bool lists_subxids = !snapshot->overflowed || next_key_is(*parser, "sxcnt");

    if (lists_subxids && !take_list(parser, "sxcnt", "sxp", NULL, &snapshot->subxip, &snapshot->subxip_count))
        return false;
    if (!take_flag(parser, "rec", &snapshot->in_recovery))
        return false;
    if (snapshot->in_recovery && !lists_subxids)
        return error_set(parser->err, ERROR_INPUT,
                         "line %u: this overflowed standby snapshot has lost its running XIDs; export it on "
                         "the primary, or from a newer minor release",
                         parser->line);
    skip_empty_lines(parser);
    if (parser->at != parser->end)
        return error_set(parser->err, ERROR_INPUT, "line %u: unexpected text after \"rec:\"", parser->line);
    return true;
}

bool snapshot_file_parse(struct snapshot *snapshot, const char *text, size_t length, struct error *err)
{
    struct parser parser = {.at = text, .end = text + length, .line = 1, .err = err};

    *snapshot = (struct snapshot){0};
    if (parse_fields(&parser, snapshot))
        return true;
    snapshot_free(snapshot);
    return false;
}
