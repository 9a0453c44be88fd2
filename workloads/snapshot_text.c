#include "workloads/snapshot_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "mvcc/xid.h"

#define FORM "; write xmin:xmax:xip,xip"

static bool parse_xip(struct sql_snapshot *snapshot, char *at, struct error *err)
{
    while (*at != '\0') {
        const char *start = at;
        const uint64_t xid = strtoull(start, &at, 10);
        const uint64_t previous = snapshot->xip_count > 0 ? snapshot->xip[snapshot->xip_count - 1] : 0;

        if (at == start || (*at != ',' && *at != '\0'))
            return error_set(err, ERROR_INPUT, "\"%.24s\" is not a list of decimal XIDs" FORM, start);
        if (xid < snapshot->xmin || xid >= snapshot->xmax)
            return error_set(err, ERROR_INPUT, "xip entry %" PRIu64 " is outside [xmin, xmax)", xid);
        if (xid < previous)
            return error_set(err, ERROR_INPUT, "xip entry %" PRIu64 " is out of ascending order", xid);
        if (xid != previous)
            snapshot->xip[snapshot->xip_count++] = xid;
        at += *at == ',';
    }
    return true;
}

bool sql_snapshot_parse(struct sql_snapshot *snapshot, const char *text, struct error *err)
{
    char *at;
    size_t entries = 1;

    *snapshot = (struct sql_snapshot){.xmin = strtoull(text, &at, 10)};
    if (*at != ':')
        return error_set(err, ERROR_INPUT, "no colon after a decimal xmin" FORM);
    snapshot->xmax = strtoull(at + 1, &at, 10);
    if (*at != ':')
        return error_set(err, ERROR_INPUT, "no colon after a decimal xmax" FORM);
    if ((uint32_t)snapshot->xmin == XID_INVALID || (uint32_t)snapshot->xmax == XID_INVALID)
        return error_set(err, ERROR_INPUT, "xmin or xmax is missing, or is the invalid XID 0" FORM);
    if (snapshot->xmax < snapshot->xmin)
        return error_set(err, ERROR_INPUT, "xmax is below xmin");

    for (const char *c = at; *c != '\0'; c++)
        entries += *c == ',';
    if (entries > SNAPSHOT_XIDS_MAX)
        return error_set(err, ERROR_INPUT, "xip has more than %u entries", SNAPSHOT_XIDS_MAX);
    snapshot->xip = calloc(entries, sizeof *snapshot->xip);
    if (snapshot->xip == NULL)
        return error_out_of_memory(err);
    if (parse_xip(snapshot, at + 1, err))
        return true;
    free(snapshot->xip);
    snapshot->xip = NULL;
    return false;
}

char *sql_snapshot_format(const struct sql_snapshot *snapshot)
{
    const size_t room = (snapshot->xip_count + 2) * sizeof "18446744073709551615,";
    char *text = malloc(room);

    if (text == NULL)
        return NULL;
    size_t used = (size_t)snprintf(text, room, "%" PRIu64 ":%" PRIu64 ":", snapshot->xmin, snapshot->xmax);

    for (size_t i = 0; i < snapshot->xip_count; i++)
        used += (size_t)snprintf(text + used, room - used, "%s%" PRIu64, i > 0 ? "," : "", snapshot->xip[i]);
    return text;
}

static int compare_full_xids(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

bool sql_snapshot_visible(const struct sql_snapshot *snapshot, uint64_t xid)
{
    if (xid < snapshot->xmin || xid >= snapshot->xmax)
        return xid < snapshot->xmin;
    return bsearch(&xid, snapshot->xip, snapshot->xip_count, sizeof xid, compare_full_xids) == NULL;
}

bool sql_snapshot_widen(struct sql_snapshot *wide, const struct snapshot *snapshot, uint64_t next_full,
                        struct error *err)
{
    *wide = (struct sql_snapshot){.xmin = xid_widen(snapshot->xmin, next_full),
                                  .xmax = xid_widen(snapshot->xmax, next_full),
                                  .xip = calloc(snapshot->xip_count + 1, sizeof *wide->xip),
                                  .xip_count = snapshot->xip_count};
    if (wide->xip == NULL)
        return error_out_of_memory(err);
    for (size_t i = 0; i < snapshot->xip_count; i++)
        wide->xip[i] = xid_widen(snapshot->xip[i], next_full);
    qsort(wide->xip, wide->xip_count, sizeof *wide->xip, compare_full_xids);
    return true;
}

bool sql_snapshot_narrow(struct snapshot *narrow, const struct sql_snapshot *snapshot, struct error *err)
{
    if (!xid_is_normal((uint32_t)snapshot->xmin) || !xid_is_normal((uint32_t)snapshot->xmax))
        return error_set(err, ERROR_INPUT, "xmin and xmax must be normal XIDs, 3 or more");
    if (snapshot->xmax - snapshot->xmin > INT32_MAX)
        return error_set(err, ERROR_INPUT, "xmin and xmax are 2^31 or more apart, which no server allows");

    uint32_t *xip = calloc(snapshot->xip_count + 1, sizeof *xip);
    size_t count = 0;

    if (xip == NULL)
        return error_out_of_memory(err);
    for (size_t i = 0; i < snapshot->xip_count; i++)
        if (xid_is_normal((uint32_t)snapshot->xip[i]))
            xip[count++] = (uint32_t)snapshot->xip[i];
    *narrow = (struct snapshot){.xmin = (uint32_t)snapshot->xmin,
                                .xmax = (uint32_t)snapshot->xmax,
                                .xip = xip,
                                .xip_count = count,
                                .overflowed = true};
    return true;
}
