#include "workloads/deleter_prefetch.h"

size_t prefetch_deleters(const struct xact_logs *logs, const uint8_t *page, uint32_t *xids)
{
    uint32_t multis[PAGE_LINES_MAX];
    size_t count = 0, multi_count = 0;

    for (unsigned line = 1; line <= page_line_count(page); line++) {
        const uint8_t *tuple = page_tuple(page, line);

        if (tuple == NULL)
            continue;
        const unsigned kind =
            tuple_infomask(tuple) & (HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_IS_MULTI);

        xids[count] = multis[multi_count] = tuple_xmax(tuple);
        count += kind == 0;
        multi_count += kind == HEAP_XMAX_IS_MULTI;
    }
    if (multi_count > 0)
        multis_prefetch(&logs->multis, multis, multi_count);
    for (size_t i = 0; i < multi_count; i++)
        xids[count++] = multi_updater(&logs->multis, multis[i], &(struct fault){0});
    for (size_t i = 0; i < count; i++)
        if (clog_spans(&logs->clog, xids[i]))
            __builtin_prefetch(logs->clog.bits + (xids[i] - logs->clog.first_xid) / 4);
    return count;
}
