#include "postgres/module/rival.h"

#include <access/subtrans.h>
#include <access/transam.h>
#include <utils/snapmgr.h>

#include "measure/passes.h"
#include "postgres/module/check.h"
#include "postgres/module/orders.h"

/* A backend can hold 200 locks. A larger table is only pinned, which is enough since nobody else is here. */
#define LOCKED_PAGES_MAX 128u

static void run_snapshot(struct rival *rival)
{
    Snapshot snapshot = &rival->dataset->snapshot;
    const uint32_t *xids = rival->xids;
    uint8_t *running = rival->answers;

    for (size_t i = 0, count = rival->view->units; i < count; i++)
        running[i] = XidInMVCCSnapshot(xids[i], snapshot);
}

static void run_clog(struct rival *rival)
{
    const uint32_t *xids = rival->xids;
    uint8_t *committed = rival->answers;

    for (size_t i = 0, count = rival->view->units; i < count; i++)
        committed[i] = TransactionIdDidCommit(xids[i]);
}

static void run_page(struct rival *rival)
{
    for (size_t i = 0; i < rival->view->units; i++)
        backend_visible_lines(rival->dataset, i, rival->answers);
}

static void run_vacuum(struct rival *rival)
{
    for (size_t i = 0; i < rival->view->units; i++)
        backend_vacuum_classes(rival->dataset, i, rival->answers);
}

static void check_xids(struct rival *rival, bool (*reference)(const void *, uint32_t, struct fault *))
{
    const struct reader reader = dataset_reader(&rival->dataset->dataset);
    const uint8_t *answers = rival->answers;
    struct fault fault = {0};

    rival->function->run(rival);
    for (size_t i = 0; i < rival->view->units; i++)
        if (reference(&reader, rival->xids[i], &fault) != answers[i] || fault.kind != FAULT_NONE)
            elog(ERROR, "the reference and the server disagree about XID %u", rival->xids[i]);
}

static void check_snapshot(struct rival *rival)
{
    check_xids(rival, reader_sees_running);
}

static void check_clog(struct rival *rival)
{
    check_xids(rival, reader_sees_committed);
}

static void check_page(struct rival *rival)
{
    check_visibility(rival->dataset,
                     &(struct scan_request){.reader = dataset_reader(&rival->dataset->dataset)},
                     page_kernels[0]);
}

static void check_vacuum(struct rival *rival)
{
    const struct reader reader = dataset_reader(&rival->dataset->dataset);
    const unsigned every_class = (1u << VACUUM_NO_TUPLE) - 1;
    const unsigned met = check_vacuum_classes(rival->dataset, &reader);

    /* The input that has a horizon of its own is there to put every class to the test. */
    if (TransactionIdIsValid(rival->dataset->dataset.horizon) && (met & every_class) != every_class)
        elog(ERROR, "the input lacks one of the five vacuum classes");
}

const struct server_function *server_function_of(const char *suite)
{
    static const struct server_function functions[] = {
        {"snapshot", &snapshot_family, run_snapshot, check_snapshot},
        {"clog", &clog_family, run_clog, check_clog},
        {"page", &page_family, run_page, check_page},
        {"vacuum", &vacuum_family, run_vacuum, check_vacuum},
    };

    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].suite, suite) == 0)
            return &functions[i];
    return NULL;
}

static SPIPlanPtr prepare_count(Relation table)
{
    SPIPlanPtr plan = SPI_prepare(
        psprintf("SELECT count(*) FROM %s WHERE a < 50", RelationGetRelationName(table)), 0, NULL);

    if (plan == NULL)
        elog(ERROR, "cannot prepare the query: %s", SPI_result_code_string(SPI_result));
    return plan;
}

void rival_equip(struct rival *rival, bool with_query)
{
    const struct kernel_input *input = rival->input;
    size_t units = PAGE_LINES_ROOM;

    for (size_t i = 0; i < input->view_count; i++) {
        const struct view *view = &input->views[i];

        if (input->settings.data == DATA_PAGES && view->units != input->datasets[view->dataset].page_count)
            elog(ERROR, "a table has %zu pages, and the case wants %zu",
                 input->datasets[view->dataset].page_count, view->units);
        units = max_u64(units, view->units);
    }
    rival->xids = palloc0(units * sizeof *rival->xids);
    rival->answers = palloc0(units * sizeof(uint16_t));
    if (!with_query)
        return;
    rival->queries = palloc(input->dataset_count * sizeof(SPIPlanPtr));
    for (size_t i = 0; i < input->dataset_count; i++)
        rival->queries[i] = prepare_count(rival->datasets[i].relation);
}

static void set_locks(struct rival *rival, bool locked)
{
    if (rival->locked == locked)
        return;
    for (size_t i = 0; i < rival->dataset->dataset.page_count; i++)
        LockBuffer(rival->dataset->buffers[i], locked ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_UNLOCK);
    rival->locked = locked;
}

static void take_next_view(struct rival *rival)
{
    set_locks(rival, false);
    rival->view = &rival->input->views[rival->turn++ % rival->input->view_count];
    rival->dataset = &rival->datasets[rival->view->dataset];
    /* As in the transaction that took this snapshot: a climb through pg_subtrans stops here. */
    TransactionXmin = rival->dataset->snapshot.xmin;
    if (rival->input->settings.data != DATA_PAGES) {
        memcpy(rival->xids, rival->view->data, rival->view->units * sizeof *rival->xids);
        warm_cache(rival->xids, rival->view->units * sizeof *rival->xids);
    }
}

/* One dataset's window fits the server's buffers, but before release 17 all the datasets' together do not. */
static void load_subtrans(const SnapshotData *snapshot)
{
    for (uint32_t at = 0; at < snapshot->xmax - snapshot->xmin; at += SUBTRANS_XIDS_PER_PAGE)
        SubTransGetParent(snapshot->xmin + at);
    SubTransGetParent(snapshot->xmax - 1);
}

/* Leaves the caches as the suite leaves them for a kernel. */
static void reset(void *context, unsigned member, uint64_t turn)
{
    struct rival *rival = context;

    (void)member;
    (void)turn;
    take_next_view(rival);

    const size_t pages = rival->dataset->dataset.page_count;
    const Buffer *buffers = rival->dataset->buffers;

    if (rival->dataset->snapshot.suboverflowed)
        load_subtrans(&rival->dataset->snapshot);
    set_locks(rival, pages <= LOCKED_PAGES_MAX);
    if (rival->input->view_count == 1 && !rival->first_scan)
        return;
    for (size_t i = 0; i < pages; i++)
        memcpy(BufferGetPage(buffers[i]), rival->view->data + i * PAGE_BYTES, PAGE_BYTES);
    for (size_t i = 0; i < pages; i++)
        warm_cache(BufferGetPage(buffers[i]), PAGE_BYTES);
}

static uint64_t pass(void *context, unsigned member)
{
    struct rival *rival = context;

    (void)member;
    rival->function->run(rival);
    return rival->view->items;
}

static void reset_for_query(void *context, unsigned member, uint64_t turn)
{
    reset(context, member, turn);
    set_locks(context, false);
}

static uint64_t pass_of_query(void *context, unsigned member)
{
    const struct rival *rival = context;

    (void)member;
    if (SPI_execute_plan(rival->queries[rival->view->dataset], NULL, NULL, true, 0) != SPI_OK_SELECT)
        elog(ERROR, "the query failed");
    SPI_freetuptable(SPI_tuptable);
    return rival->view->items;
}

void rival_check(struct rival *rival)
{
    const TransactionId own_xmin = TransactionXmin;

    for (size_t i = 0; i < rival->input->view_count; i++) {
        take_next_view(rival);
        rival->function->check(rival);
    }
    TransactionXmin = own_xmin;
}

void rival_sample(struct rival *rival, struct team *team, uint64_t duration_ns, struct sample *sample)
{
    const TransactionId own_xmin = TransactionXmin;

    passes_time(team, &(struct pass_job){rival, reset, pass}, duration_ns, sample);
    set_locks(rival, false);
    if (rival->queries != NULL) {
        struct sample query = {0};

        passes_time(team, &(struct pass_job){rival, reset_for_query, pass_of_query}, duration_ns, &query);
        sample_set_metric(sample, QUERY_METRIC, query.real_ns);
    }
    TransactionXmin = own_xmin;
}
