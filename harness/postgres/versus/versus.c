#include "postgres/versus/versus.h"

#include <string.h>

#include "common/interrupt.h"
#include "common/quantile.h"
#include "postgres/versus/backend.h"
#include "postgres/versus/cases.h"
#include "postgres/versus/transactions.h"
#include "result/result.h"
#include "run/run.h"

#define SERVER_SLRU_BUFFERS 128u /* what every release gives clog, with the script's shared_buffers */
#define NOTED_REPETITIONS_MAX 16u

struct versus {
    const struct versus_clusters *clusters;
    const struct plan *plan;
    PGconn *backend; /* this repetition's */

    /* The server's time for a row: in its visibility check, and in a whole query. */
    double check_ns[NOTED_REPETITIONS_MAX];
    double query_ns[NOTED_REPETITIONS_MAX];
    size_t noted;
};

static bool time_step(const struct versus *versus, const struct step *step, unsigned repetition,
                      struct measurement *rows, struct error *err)
{
    const struct plan *plan = versus->plan;
    const struct server_input *input = server_input_of(&step->bench.info);

    if (step->skipped[0] != '\0')
        return plan_time_step(plan, step, repetition, rows, err);
    if (input == NULL)
        return transactions_time_step(versus->clusters->transactions, plan, step, repetition, rows, err);

    const struct case_order order = {*input, *step, plan->options, plan->pace, repetition};

    return (backend_send(versus->backend, "visbench_time_case", &order, sizeof order, err) &&
            backend_receive(versus->backend, rows, step->kernel_count * sizeof *rows, err)) ||
           error_locate(err, "%s/%s", step->bench.info.suite, step->bench.info.name);
}

static void note_query(struct versus *versus, const struct sample *sample)
{
    const struct metric *query = sample_metric(sample, QUERY_METRIC);

    if (query == NULL || versus->noted == NOTED_REPETITIONS_MAX)
        return;
    versus->check_ns[versus->noted] = sample->real_ns;
    versus->query_ns[versus->noted++] = query->value;
}

static bool repeat(void *context, struct recorder *recorder, unsigned repetition, struct error *err)
{
    static struct measurement rows[STEP_KERNELS_MAX];
    struct versus *versus = context;
    const struct plan *plan = versus->plan;

    versus->backend = backend_open(versus->clusters->tables, plan->placement.cpus[0], err);

    bool going = versus->backend != NULL;

    for (size_t i = 0; going && i < plan->step_count && !interrupt_pending(); i++) {
        run_show_progress(recorder, &plan->steps[i].bench.info);
        going = time_step(versus, &plan->steps[i], repetition, rows, err);
        for (size_t row = 0; going && row < plan->steps[i].kernel_count; row++) {
            note_query(versus, &rows[row].sample);
            going = run_record(recorder, &rows[row], err);
        }
    }
    backend_close(versus->backend);
    return going;
}

static void print_query_share(struct versus *versus)
{
    if (versus->noted == 0)
        return;
    const double check_ns = median_of(versus->check_ns, versus->noted);
    const double query_ns = median_of(versus->query_ns, versus->noted);

    printf("\nA plain filtered count over page/bulk-hinted takes the server %.1f ns a row. The visibility "
           "check is\n%.1f ns of that, so no kernel could save more than %.0f%% of the query.\n",
           query_ns, check_ns, 100 * check_ns / query_ns);
}

static bool build_inputs(const struct versus *versus, struct error *err)
{
    PGconn *builder = server_connect(versus->clusters->tables, err);
    const bool built = builder != NULL && server_inputs_build(builder, versus->plan, err);

    backend_close(builder);
    return built;
}

/* The holder's snapshot is older than every input, so no page is pruned and pg_subtrans is not truncated. */
static bool run_under_holder(struct versus *versus, PGconn *holder, struct error *err)
{
    const char *version = PQparameterStatus(holder, "server_version");
    json_t *context = json_pack("{s:{s:s%}}", "postgres", "version", version, strcspn(version, " "));
    const bool done = server_run(holder, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT", err) &&
                      build_inputs(versus, err) &&
                      run_execute(versus->plan, &(struct run_method){versus, repeat, context}, err);

    json_decref(context);
    if (done)
        print_query_share(versus);
    return done;
}

bool versus_run(const struct versus_clusters *clusters, struct run_request request, struct error *err)
{
    struct plan plan = {0};
    PGconn *holder = NULL;

    request.slru_buffers = SERVER_SLRU_BUFFERS;
    if (plan_make(&plan, &request, versus_suites, err) &&
        (request.output == NULL || result_check_path(request.output, err)))
        holder = server_connect(clusters->tables, err);

    const bool done = holder != NULL &&
                      run_under_holder(&(struct versus){.clusters = clusters, .plan = &plan}, holder, err);

    PQfinish(holder);
    plan_free(&plan);
    return done;
}
