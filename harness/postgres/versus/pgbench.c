#include "postgres/versus/pgbench.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure/thread_pool.h"
#include "postgres/server.h"

#define ACCOUNTS_PER_SCALE 100000
#define OUTPUT_BYTES 4096

static _Noreturn void become_pgbench(const struct pgbench *pgbench, const char *const *arguments, int output)
{
    cpu_set_t cpus[LINUX_CPUS_MAX / CPU_SETSIZE] = {0};

    for (unsigned i = 0; i < pgbench->cpu_count; i++)
        CPU_SET_S(pgbench->cpus[i], sizeof cpus, cpus);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
        sched_setaffinity(0, sizeof cpus, cpus) == 0)
        execve(pgbench->program, (char **)arguments,
               (char *[]){NULL}); /* with no locale, it prints English */
    perror("cannot start it");
    _exit(EXIT_FAILURE);
}

/* Keeps the start of what it prints. */
static bool run_pgbench(const struct pgbench *pgbench, const char *const *arguments, char *output,
                        struct error *err)
{
    int ends[2], status = -1;
    size_t length = 0;
    char byte;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, ERROR_FAILED, "cannot make a pipe: %s", strerror(errno));
    const pid_t pid = fork();

    if (pid == 0)
        become_pgbench(pgbench, arguments, ends[1]);
    close(ends[1]);
    while (TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1)
        if (length < OUTPUT_BYTES - 1)
            output[length++] = byte;
    output[length] = '\0';
    close(ends[0]);
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status == 0 || error_set(err, ERROR_FAILED, "%s failed: %.300s", pgbench->program, output);
}

bool pgbench_build(const struct pgbench *pgbench, unsigned accounts, struct error *err)
{
    char output[OUTPUT_BYTES];

    return run_pgbench(pgbench,
                       PARAMETERS(pgbench->program, "--initialize", "--quiet", "--scale",
                                  number_text(accounts / ACCOUNTS_PER_SCALE).text, pgbench->conninfo),
                       output, err);
}

/* 0 if the output lacks it. */
static double figure_after(const char *output, const char *label)
{
    const char *at = strstr(output, label);

    return at == NULL ? 0 : strtod(at + strlen(label), NULL);
}

bool pgbench_time(const struct pgbench *pgbench, bool writes, bool quick, struct sample *sample,
                  struct error *err)
{
    const struct number_text clients = number_text(pgbench->cpu_count);
    const char *length = !quick ? "--time=1" : writes ? "--transactions=200" : "--transactions=2000";
    char output[OUTPUT_BYTES];

    if (!run_pgbench(pgbench,
                     PARAMETERS(pgbench->program, "--builtin", writes ? "tpcb-like" : "select-only",
                                "--protocol=prepared", "--random-seed=1", length, "--client", clients.text,
                                "--jobs", clients.text, pgbench->conninfo),
                     output, err))
        return false;
    sample->iterations = (uint64_t)figure_after(output, "transactions actually processed: ");
    sample->items_per_second = figure_after(output, "\ntps = ");
    if (sample->iterations == 0 || !(sample->items_per_second > 0))
        return error_set(err, ERROR_FAILED, "%s gave no rate: %.300s", pgbench->program, output);
    sample->real_ns = 1e9 * pgbench->cpu_count / sample->items_per_second;
    sample_set_metric(sample, METRIC_TPS, sample->items_per_second);
    return true;
}
