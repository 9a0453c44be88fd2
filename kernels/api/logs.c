#include <stdlib.h>

#include "api/private.h"

struct vis_logs *vis_logs_create(struct vis_error *error)
{
    struct vis_logs *logs = calloc(1, sizeof *logs);

    if (logs == NULL)
        api_out_of_memory(error);
    return logs;
}

void vis_logs_free(struct vis_logs *logs)
{
    for (size_t i = 0; logs != NULL && i < SEGMENTED_LOGS; i++)
        free(logs->tables[i]);
    free(logs);
}

static bool check_pages(const void *pages, size_t bytes, uint32_t most_pages, struct vis_error *error)
{
    if (bytes % SLRU_PAGE_BYTES != 0 || bytes / SLRU_PAGE_BYTES > most_pages)
        return api_fail(error, "%zu bytes of log are not up to %u whole pages of %u bytes", bytes, most_pages,
                        SLRU_PAGE_BYTES);
    return (uintptr_t)pages % sizeof(uint32_t) == 0 || api_fail(error, "log pages must be 4-byte aligned");
}

bool vis_logs_set_clog(struct vis_logs *logs, uint32_t first_xid, const void *pages, size_t bytes,
                       struct vis_error *error)
{
    if (first_xid % CLOG_XIDS_PER_PAGE != 0)
        return api_fail(error, "XID %u is not the first on a page of the commit log", first_xid);
    if (!check_pages(pages, bytes, CLOG_RING_PAGES, error))
        return false;
    logs->logs.clog = (struct clog){pages, first_xid, (uint32_t)(bytes / SLRU_PAGE_BYTES), NULL};
    return true;
}

bool vis_logs_add_segment(struct vis_logs *logs, enum vis_log log, uint32_t number, const void *pages,
                          size_t bytes, struct vis_error *error)
{
    static const enum log_kind kinds[SEGMENTED_LOGS] = {LOG_SUBTRANS, LOG_MULTI_OFFSETS, LOG_MULTI_MEMBERS};
    struct slru *const slrus[SEGMENTED_LOGS] = {&logs->logs.subtrans, &logs->logs.multis.offsets,
                                                &logs->logs.multis.members};

    if ((unsigned)log >= SEGMENTED_LOGS)
        return api_fail(error, "there is no log numbered %u", (unsigned)log);
    const uint32_t last = log_segment_of(kinds[log], UINT32_MAX);

    if (number > last)
        return api_fail(error, "segment %04X is past this log's last, %04X", number, last);
    if (!check_pages(pages, bytes, SLRU_PAGES_PER_SEGMENT, error))
        return false;
    if (logs->tables[log] == NULL)
        logs->tables[log] = calloc((size_t)last + 1, sizeof(struct slru_segment));
    if (logs->tables[log] == NULL)
        return api_out_of_memory(error);
    logs->tables[log][number] = (struct slru_segment){pages, (uint32_t)(bytes / SLRU_PAGE_BYTES)};
    *slrus[log] = (struct slru){logs->tables[log], last + 1};
    return true;
}

void vis_logs_set_next_multixact(struct vis_logs *logs, uint32_t next_id, uint32_t next_offset)
{
    logs->logs.multis.next_id = next_id;
    logs->logs.multis.next_offset = next_offset;
}

void vis_logs_promise_current(struct vis_logs *logs)
{
    logs->logs.current = true;
    logs->logs.subtrans_grows = true;
}
