#include "postgres/module/rival.h"

#include <sys/prctl.h>

#include <catalog/pg_type_d.h>
#include <miscadmin.h>

#include "postgres/module/bout.h"
#include "workloads/snapshot_file.h"

/* A suite's callbacks take no context until the case is open, and a backend times one case at a time. */
static struct bout {
    const struct server_input *input;
    struct rival rival;
    struct dataset *copies; /* the rival's datasets, side by side as the suite wants them */
    size_t dataset_count;
    void *kernels;
} bout;

static uint32_t number_at(HeapTuple row, int column)
{
    return (uint32_t)strtoull(SPI_getvalue(row, SPI_tuptable->tupdesc, column), NULL, 10);
}

static void open_dataset(struct backend_dataset *dataset, HeapTuple row)
{
    const char *text = SPI_getvalue(row, SPI_tuptable->tupdesc, 1);
    struct snapshot snapshot;
    struct error err;

    backend_require(snapshot_file_parse(&snapshot, text, strlen(text), &err), &err);
    backend_dataset_open(dataset, &snapshot, number_at(row, 2));
    snapshot_free(&snapshot);
    dataset->dataset.horizon = number_at(row, 3);
    if (bout.input->first_scan)
        backend_dataset_forget_hints(dataset);
}

static void open_datasets(void)
{
    const char *query = "SELECT snapshot, coalesce(relation::oid, 0), coalesce(horizon, '0')"
                        " FROM datasets WHERE input = $1::text ORDER BY number";
    Datum name = CStringGetDatum(bout.input->name);
    Oid type = CSTRINGOID;

    if (SPI_execute_with_args(query, 1, &type, &name, NULL, true, 0) != SPI_OK_SELECT || SPI_processed == 0)
        elog(ERROR, "input %s has not been built", bout.input->name);
    bout.dataset_count = SPI_processed;
    bout.rival.datasets = palloc(bout.dataset_count * sizeof *bout.rival.datasets);
    bout.copies = palloc(bout.dataset_count * sizeof *bout.copies);
    backend_flush();
    for (size_t i = 0; i < bout.dataset_count; i++) {
        open_dataset(&bout.rival.datasets[i], SPI_tuptable->vals[i]);
        bout.copies[i] = bout.rival.datasets[i].dataset;
    }
}

static struct kernel_id kernel_at(size_t index)
{
    return kernel_beside_server(bout.rival.function->family->kernel, index);
}

/* The server is checked even when it is not timed: it vouches for the reference, and that for the rest. */
static void *open_case(const struct bench_case *bench, const struct suite_options *options, struct team *team,
                       uint64_t *input_hash, struct error *err)
{
    open_datasets();
    bout.kernels = kernel_suite_open(bout.rival.function->family, bench, options, team, bout.copies,
                                     bout.dataset_count, input_hash, err);
    if (bout.kernels == NULL)
        return NULL;
    bout.rival.input = kernel_suite_input(bout.kernels);
    rival_equip(&bout.rival, bout.input->with_query);
    rival_check(&bout.rival);
    return team;
}

static enum check_outcome check(void *team, size_t kernel, struct error *err)
{
    (void)team;
    return kernel == SERVER_KERNEL ? CHECK_AGREES : kernel_suite_check(bout.kernels, kernel - 1, err);
}

static bool sample(void *team, size_t kernel, uint64_t duration_ns, struct sample *result, struct error *err)
{
    CHECK_FOR_INTERRUPTS();
    if (kernel != SERVER_KERNEL)
        return kernel_suite_sample(bout.kernels, kernel - 1, duration_ns, result, err);
    rival_sample(&bout.rival, team, duration_ns, result);
    return true;
}

static void close_case(void *team)
{
    (void)team;
    kernel_suite_close(bout.kernels);
    for (size_t i = 0; i < bout.dataset_count; i++)
        backend_dataset_close(&bout.rival.datasets[i]);
}

void bout_time(const struct case_order *order, struct measurement *rows)
{
    const struct suite suite = {.name = order->step.bench.info.suite,
                                .kernel = kernel_at,
                                .open = open_case,
                                .check = check,
                                .sample = sample,
                                .close = close_case};
    struct team team = team_of_caller();
    struct suite_options options = order->options;
    struct step step = order->step;
    struct error err;

    bout = (struct bout){
        .input = &order->input,
        .rival = {.function = server_function_of(suite.name), .first_scan = order->input.first_scan}};
    if (bout.rival.function == NULL)
        elog(ERROR, "the server has no part in suite %s", suite.name);
    step.suite = &suite;
    step.bench.kernels = NULL;
    options.cpus = team.cpus;
    /* The server's buffers lie on ordinary pages, so our copies must not get huge ones unasked. */
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0)
        elog(ERROR, "cannot turn transparent huge pages off");
    SPI_connect();
    backend_require(step_time(&step, &options, &order->pace, &team, order->repetition, rows, &err), &err);
    SPI_finish();
}
