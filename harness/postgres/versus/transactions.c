#include "postgres/versus/transactions.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure/clock.h"
#include "postgres/versus/backend.h"
#include "postgres/versus/cases.h"

#define TRIES_FOR_OVERLAP 3u
#define WAKE_UP_NS 1000000u /* for every backend to get its order and be running */

/* A suite's input is its own, so the server's side is kept here. A process times one step. */
static struct {
    PGconn *backends[BACKENDS_MAX];
    unsigned count;
    bool with_snapshot;
} server;

/* Returns the share of the time in which all the backends were at work. */
static double add_up(const struct transaction_tally *tallies, struct sample *sample)
{
    uint64_t first_start = UINT64_MAX, last_start = 0, first_end = UINT64_MAX, last_end = 0, cpu_ns = 0;

    for (const struct transaction_tally *tally = tallies; tally < tallies + server.count; tally++) {
        sample->iterations += tally->transactions;
        cpu_ns += tally->cpu_ns;
        first_start = min_u64(first_start, tally->start_ns);
        last_start = max_u64(last_start, tally->start_ns);
        first_end = min_u64(first_end, tally->end_ns);
        last_end = max_u64(last_end, tally->end_ns);
    }
    const double span_ns = (double)(last_end - first_start);

    sample->items_per_second = (double)sample->iterations / span_ns * 1e9;
    sample->real_ns = span_ns * server.count / (double)sample->iterations;
    sample->cpu_ns = (double)cpu_ns / (double)sample->iterations;
    return (double)(first_end - min_u64(first_end, last_start)) / span_ns;
}

static bool run_backends(uint64_t duration_ns, struct transaction_tally *tallies, struct error *err)
{
    const struct transaction_order order = {clock_now_ns() + WAKE_UP_NS, duration_ns, server.with_snapshot};

    for (unsigned i = 0; i < server.count; i++)
        if (!backend_send(server.backends[i], "visbench_time_transactions", &order, sizeof order, err))
            return false;
    for (unsigned i = 0; i < server.count; i++)
        if (!backend_receive(server.backends[i], &tallies[i], sizeof *tallies, err))
            return false;
    return true;
}

/* As for our threads, a window that one backend mostly missed is run again. */
static bool sample_server(uint64_t duration_ns, struct sample *sample, struct error *err)
{
    struct transaction_tally tallies[BACKENDS_MAX];
    double overlap = 0;

    for (unsigned tries = 0; tries < TRIES_FOR_OVERLAP && overlap < 0.5; tries++) {
        if (!run_backends(duration_ns, tallies, err))
            return false;
        *sample = (struct sample){0};
        overlap = add_up(tallies, sample);
    }
    sample_set_metric(sample, "overlap", overlap);
    return true;
}

/* The module checks that its loop commits, in every sample. */
static enum check_outcome check(void *input, size_t kernel, struct error *err)
{
    return kernel == SERVER_KERNEL ? CHECK_AGREES : xid_suite.check(input, kernel - 1, err);
}

static bool sample(void *input, size_t kernel, uint64_t duration_ns, struct sample *result, struct error *err)
{
    return kernel == SERVER_KERNEL ? sample_server(duration_ns, result, err)
                                   : xid_suite.sample(input, kernel - 1, duration_ns, result, err);
}

static bool time_step(const char *conninfo, const struct plan *plan, struct step step, unsigned repetition,
                      struct measurement *rows, struct error *err)
{
    struct suite suite = xid_suite;
    bool done = true;

    suite.kernel = step.suite->kernel;
    suite.check = check;
    suite.sample = sample;
    step.suite = &suite;
    server.with_snapshot = strcmp(step.bench.info.name, SNAPSHOT_TRANSACTION_CASE) == 0;
    for (; done && server.count < step.threads; server.count++) {
        server.backends[server.count] = backend_open(conninfo, plan->placement.cpus[server.count], err);
        done = server.backends[server.count] != NULL;
    }
    /* The checkpoint drops the pg_subtrans files that the loop leaves, four bytes an XID. */
    done = done && plan_time_step(plan, &step, repetition, rows, err) &&
           server_run(server.backends[0], "CHECKPOINT", err);
    while (server.count > 0)
        backend_close(server.backends[--server.count]);
    return done;
}

struct outcome_of_child {
    bool done;
    struct error err;
    struct measurement rows[STEP_KERNELS_MAX];
};

bool transactions_time_step(const char *conninfo, const struct plan *plan, const struct step *step,
                            unsigned repetition, struct measurement *rows, struct error *err)
{
    struct outcome_of_child *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED)
        return error_out_of_memory(err);
    error_format(&shared->err, ERROR_FAILED, "the process that times xid/%s died", step->bench.info.name);

    const pid_t child = fork();

    if (child == 0) {
        shared->done = time_step(conninfo, plan, *step, repetition, shared->rows, &shared->err);
        _exit(0);
    }
    if (child < 0)
        error_format(&shared->err, ERROR_FAILED, "cannot start a process: %s", strerror(errno));
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;

    const bool done = shared->done;

    if (done)
        memcpy(rows, shared->rows, step->kernel_count * sizeof *rows);
    else
        *err = shared->err;
    munmap(shared, sizeof *shared);
    return done;
}
