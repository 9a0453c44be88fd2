#include "workloads/snapshot_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/number.h"
#include "mvcc/xid.h"

#define FORM "; write xmin:xmax:xip,xip"

/* The server allows white space and a plus sign before a number, but not after it. */
static bool take_xid(const char **at, uint64_t *xid)
{
    *at += strspn(*at, " \t\r\n");
    *at += **at == '+';
    return number_take(at, UINT64_MAX, xid);
}

static bool take_bound(const char **at, const char *name, uint64_t *xid, struct error *err)
{
    if (!take_xid(at, xid) || **at != ':')
        return error_set(err, ERROR_INPUT, "no colon after a decimal %s" FORM, name);
    ++*at;
    return xid_is_normal((uint32_t)*xid) ||
           error_set(err, ERROR_INPUT, "%s must be a normal XID, 3 or more", name);
}

static bool parse_xip(const char *at, uint64_t xmin, uint64_t xmax, uint32_t *xip, size_t *count,
                      struct error *err)
{
    for (uint64_t previous = 0, xid; *at != '\0'; previous = xid) {
        const char *start = at;

        if (!take_xid(&at, &xid) || (*at != ',' && *at != '\0'))
            return error_set(err, ERROR_INPUT, "\"%.24s\" is not a list of decimal XIDs" FORM, start);
        if (xid < xmin || xid >= xmax)
            return error_set(err, ERROR_INPUT, "xip entry %" PRIu64 " is outside [xmin, xmax)", xid);
        if (xid < previous)
            return error_set(err, ERROR_INPUT, "xip entry %" PRIu64 " is out of ascending order", xid);
        if (xid != previous && xid_is_normal((uint32_t)xid))
            xip[(*count)++] = (uint32_t)xid;
        at += *at == ',';
    }
    return true;
}

bool snapshot_text_parse(struct snapshot *snapshot, const char *text, struct error *err)
{
    uint64_t xmin;
    uint64_t xmax;
    size_t entries = 1;

    if (!take_bound(&text, "xmin", &xmin, err) || !take_bound(&text, "xmax", &xmax, err))
        return false;
    if (xmax < xmin)
        return error_set(err, ERROR_INPUT, "xmax is below xmin");
    if (xmax - xmin > INT32_MAX)
        return error_set(err, ERROR_INPUT, "xmin and xmax are 2^31 or more apart, which no server allows");
    for (const char *c = text; *c != '\0'; c++)
        entries += *c == ',';
    if (entries > SNAPSHOT_XIDS_MAX)
        return error_set(err, ERROR_INPUT, "xip has more than %u entries", SNAPSHOT_XIDS_MAX);

    uint32_t *xip = calloc(entries, sizeof *xip);

    if (xip == NULL)
        return error_out_of_memory(err);
    *snapshot =
        (struct snapshot){.xmin = (uint32_t)xmin, .xmax = (uint32_t)xmax, .xip = xip, .overflowed = true};
    if (parse_xip(text, xmin, xmax, xip, &snapshot->xip_count, err))
        return true;
    snapshot_free(snapshot);
    return false;
}
