#include "suites/library.h"

struct kernel_id library_kernel(size_t index)
{
    return (struct kernel_id)KERNEL_ID(ROLE_INTERFACE, index == 0 ? "libvisibility" : NULL);
}

static bool add_segments(struct vis_logs *logs, enum vis_log log, const struct slru *slru,
                         struct vis_error *error)
{
    for (uint32_t i = 0; i < slru->segment_count; i++) {
        const size_t bytes = (size_t)slru->segments[i].page_count * SLRU_PAGE_BYTES;

        if (bytes > 0 && !vis_logs_add_segment(logs, log, i, slru->segments[i].data, bytes, error))
            return false;
    }
    return true;
}

struct vis_logs *library_logs_open(const struct xact_logs *logs, struct error *err)
{
    const struct clog *clog = &logs->clog;
    struct vis_error error;
    struct vis_logs *lent = vis_logs_create(&error);

    if (lent != NULL &&
        vis_logs_set_clog(lent, clog->first_xid, clog->bits, (size_t)clog->page_count * SLRU_PAGE_BYTES,
                          &error) &&
        add_segments(lent, VIS_SUBTRANS, &logs->subtrans, &error) &&
        add_segments(lent, VIS_MULTIXACT_OFFSETS, &logs->multis.offsets, &error) &&
        add_segments(lent, VIS_MULTIXACT_MEMBERS, &logs->multis.members, &error)) {
        vis_logs_set_next_multixact(lent, logs->multis.next_id, logs->multis.next_offset);
        if (logs->current)
            vis_logs_promise_current(lent);
        return lent;
    }
    vis_logs_free(lent);
    error_format(err, ERROR_FAILED, "%s", error.message);
    return NULL;
}

/* Freeing the previous snapshot here charges each preparation with one allocation and one release. */
static void prepare_for(struct task *task, enum vis_use use, uint64_t expected)
{
    const struct snapshot *snapshot = &task->dataset->snapshot;
    const struct vis_snapshot_data data = {snapshot->xmin,       snapshot->xmax,       snapshot->xip,
                                           snapshot->xip_count,  snapshot->subxip,     snapshot->subxip_count,
                                           snapshot->overflowed, snapshot->in_recovery};

    vis_snapshot_free(task->library_snapshot);
    task->library_snapshot =
        vis_snapshot_prepare(&data, task->library_logs, NULL, use, expected, &task->library_error);
}

static void prepare_lookups(struct task *task)
{
    prepare_for(task, task->bench->input.single ? VIS_FOR_SINGLE_XIDS : VIS_FOR_XID_BATCHES,
                task_scan_items(task));
}

/* Reading clog needs a snapshot only for its xmin, so no lookups are announced. */
static void prepare_reads(struct task *task)
{
    prepare_for(task, VIS_FOR_XID_BATCHES, 0);
}

static void prepare_pages(struct task *task)
{
    prepare_for(task, VIS_FOR_PAGES, task_scan_items(task));
}

ALWAYS_INLINE size_t ask(const struct task *task, uint8_t (*ask_one)(const struct vis_snapshot *, uint32_t),
                         void (*ask_batch)(const struct vis_snapshot *, const uint32_t *, size_t, uint8_t *))
{
    const struct vis_snapshot *snapshot = task->library_snapshot;
    const size_t count = snapshot != NULL ? task->slice.units : 0;
    const uint32_t *xids = task->data;
    uint8_t *answers = task->answers;

    if (task->bench->input.single) {
        for (size_t i = 0; i < count; i++)
            answers[i] = ask_one(snapshot, xids[i]);
    } else {
        for (size_t i = 0; i < count; i += BATCH_UNITS)
            ask_batch(snapshot, xids + i, min_u64(count - i, BATCH_UNITS), answers + i);
    }
    return count;
}

static size_t run_lookups(struct task *task)
{
    return ask(task, vis_xid_running, vis_xids_running);
}

static size_t run_reads(struct task *task)
{
    return ask(task, vis_xid_committed, vis_xids_committed);
}

static size_t run_pages(struct task *task)
{
    const struct vis_snapshot *snapshot = task->library_snapshot;
    int found = snapshot != NULL ? 0 : -1;

    for (size_t i = 0; i < task->slice.units && found >= 0; i++)
        found = vis_page_check(task_page(task, i), &task->library_error)
                    ? vis_page_scan(snapshot, task_page(task, i), task_page(task, i + 1), task->answers,
                                    &task->library_error)
                    : -1;
    return found < 0 ? 0 : (size_t)found * sizeof(uint16_t);
}

const struct kernel_calls library_snapshot = {.prepare = prepare_lookups, .run = run_lookups};
const struct kernel_calls library_clog = {.prepare = prepare_reads, .run = run_reads};
const struct kernel_calls library_pages = {.prepare = prepare_pages, .run = run_pages};
