/* The public calls on a snapshot. Those on the hot path hand straight over to the `auto` kernels. */
#include <assert.h>
#include <stdlib.h>

#include "api/private.h"
#include "clog/parts.h"
#include "mvcc/xid.h"
#include "page/check.h"
#include "page/host.h"

#define KERNEL_ALIGN 64u

static_assert(VIS_PAGE_BYTES == PAGE_BYTES && VIS_LINES_ROOM >= PAGE_LINES_ROOM, "public sizes");
static_assert(VIS_NO == (int)ANSWER_NO && VIS_YES == (int)ANSWER_YES && VIS_UNKNOWN == (int)ANSWER_FAULT,
              "answers are passed on unchanged");
static_assert(sizeof(struct vis_hint) == sizeof(struct page_hint), "hints are copied");
static_assert(sizeof(struct vis_combo_command) == sizeof(struct combo_command), "combos are borrowed");

/* The kernels' tables follow it, in one allocation. */
struct vis_snapshot {
    _Alignas(KERNEL_ALIGN) struct prepared_snapshot running;
    struct clog_reader clog;
    const struct page_kernel *pages;
    struct scan scan;
    struct snapshot snapshot;
};

static bool check_data(const struct vis_snapshot_data *data, struct vis_error *error)
{
    const uint32_t window = data->xmax - data->xmin;

    if (!xid_is_normal(data->xmin) || !xid_is_normal(data->xmax))
        return api_fail(error, "xmin and xmax must be normal XIDs, 3 or more");
    if (window > INT32_MAX)
        return api_fail(error, "xmax %u precedes xmin %u", data->xmax, data->xmin);
    if (data->xip_count > SNAPSHOT_XIDS_MAX || data->subxip_count > SNAPSHOT_XIDS_MAX)
        return api_fail(error, "xip or subxip has more than %u entries", SNAPSHOT_XIDS_MAX);
    for (size_t i = 0; i < data->xip_count; i++)
        if (data->xip[i] - data->xmin >= window || !xid_is_normal(data->xip[i]))
            return api_fail(error, "xip entry %u is not a normal XID in [xmin, xmax)", data->xip[i]);
    for (size_t i = 0; i < data->subxip_count; i++)
        if (!xid_is_normal(data->subxip[i]))
            return api_fail(error, "subxip entry %u is not a normal XID", data->subxip[i]);
    return true;
}

static bool check_own(const struct vis_own_xact *own, struct vis_error *error)
{
    for (size_t i = 0; own != NULL && i < own->xid_count; i++)
        if (!xid_is_normal(own->xids[i]) || (i > 0 && !xid_precedes(own->xids[i - 1], own->xids[i])))
            return api_fail(error, "own XID %u is not normal, or not after the one before it", own->xids[i]);
    return true;
}

static struct own_xact import_own(const struct vis_own_xact *own)
{
    if (own == NULL)
        return (struct own_xact){0};
    return (struct own_xact){own->xids, own->xid_count, own->command,
                             (const struct combo_command *)own->combos, own->combo_count};
}

struct vis_snapshot *vis_snapshot_prepare(const struct vis_snapshot_data *data, const struct vis_logs *logs,
                                          const struct vis_own_xact *own, enum vis_use use, uint64_t expected,
                                          struct vis_error *error)
{
    if (!check_data(data, error) || !check_own(own, error))
        return NULL;
    const struct snapshot snapshot = {data->xmin,   data->xmax,         data->xip,        data->xip_count,
                                      data->subxip, data->subxip_count, data->overflowed, data->in_recovery};
    /* The calls that the snapshot is not for get kernels that cost nothing to prepare. */
    const struct page_kernel *pages = use == VIS_FOR_PAGES ? &page_auto : &page_reference;
    struct scan_request scan = {{&snapshot, &logs->logs, import_own(own)}, expected, NULL, NULL};
    struct snapshot_request lookups = {.snapshot = &snapshot,
                                       .logs = &logs->logs,
                                       .expected_lookups = use == VIS_FOR_PAGES ? 0 : expected,
                                       .one_at_a_time = use == VIS_FOR_SINGLE_XIDS};
    const size_t scan_room = round_up(pages->setup->bytes(&scan), KERNEL_ALIGN);
    const size_t lookup_room = round_up(snapshot_auto.bytes(&lookups), KERNEL_ALIGN);
    struct vis_snapshot *prepared = aligned_alloc(KERNEL_ALIGN, sizeof *prepared + scan_room + lookup_room);

    if (prepared == NULL) {
        api_out_of_memory(error);
        return NULL;
    }
    uint8_t *tables = (uint8_t *)(prepared + 1);

    prepared->snapshot = snapshot;
    scan.reader.snapshot = lookups.snapshot = &prepared->snapshot;
    prepared->clog = (struct clog_reader){.logs = &logs->logs, .floor = snapshot.xmin};
    prepared->pages = pages;
    pages->setup->prepare(&prepared->scan, &scan, tables);
    snapshot_auto.prepare(&prepared->running, &lookups, tables + scan_room);
    return prepared;
}

void vis_snapshot_free(struct vis_snapshot *snapshot)
{
    free(snapshot);
}

uint8_t vis_xid_running(const struct vis_snapshot *snapshot, uint32_t xid)
{
    return snapshot->running.lookup_one(&snapshot->running, xid);
}

void vis_xids_running(const struct vis_snapshot *snapshot, const uint32_t *xids, size_t count,
                      uint8_t *answers)
{
    snapshot->running.lookup(&snapshot->running, xids, count, answers);
}

uint8_t vis_xid_committed(const struct vis_snapshot *snapshot, uint32_t xid)
{
    return clog_read_flat(&snapshot->clog, xid);
}

void vis_xids_committed(const struct vis_snapshot *snapshot, const uint32_t *xids, size_t count,
                        uint8_t *answers)
{
    clog_auto.read(&snapshot->clog, xids, count, answers);
}

static NEVER_INLINE void explain(const struct fault *fault, struct vis_error *error)
{
    struct error cause;

    fault_explain(fault, &cause);
    if (fault->line == 0)
        api_report(&cause, error);
    else
        (void)api_fail(
            error, fault->kind == FAULT_PAGE_DAMAGED ? "%.200s, at line %u" : "%.200s, which line %u needs",
            cause.message, fault->line);
}

bool vis_xid_check(const struct vis_snapshot *snapshot, uint32_t xid, struct vis_error *error)
{
    struct fault fault = {0};

    reader_sees_running(&snapshot->scan.reader, xid, &fault);
    reader_sees_committed(&snapshot->scan.reader, xid, &fault);
    if (fault.kind != FAULT_NONE)
        explain(&fault, error);
    return fault.kind == FAULT_NONE;
}

bool vis_page_check(const void *page, struct vis_error *error)
{
    struct error cause;

    return page_check_quickly(page, &cause) || api_report(&cause, error);
}

/* Kernels would judge only the lines that can fit, and so hide the damage. */
static inline bool lines_fit(const void *page, struct fault *fault)
{
    if (UNLIKELY(page_claimed_lines(page) > PAGE_LINES_MAX))
        fault_raise(fault, FAULT_PAGE_DAMAGED, 0);
    return fault->kind == FAULT_NONE;
}

bool vis_page_judge(const struct vis_snapshot *snapshot, const void *page, const void *next_page,
                    struct vis_page_answer *answer, struct vis_error *error)
{
    struct page_answer found;
    struct fault fault = {0};

    found.visible = answer->visible;
    if (lines_fit(page, &fault))
        page_judge(snapshot->pages, &snapshot->scan, page, next_page, false, &found, &fault);
    if (fault.kind == FAULT_PAGE_DAMAGED) {
        explain(&fault, error);
        return false;
    }
    answer->visible_count = found.visible_count;
    answer->undecided_count = found.undecided_count;
    answer->hint_count = found.hint_count;
    memcpy(answer->undecided, found.undecided, found.undecided_count * sizeof *found.undecided);
    memcpy(answer->hints, found.hints, found.hint_count * sizeof *found.hints);
    return true;
}

int vis_page_scan(const struct vis_snapshot *snapshot, void *page, const void *next_page, uint16_t *lines,
                  struct vis_error *error)
{
    struct fault fault = {0};
    const int count = lines_fit(page, &fault)
                          ? page_scan(snapshot->pages, &snapshot->scan, page, next_page, lines, &fault)
                          : -1;

    if (UNLIKELY(count < 0))
        explain(&fault, error);
    return count;
}
