#include "run/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/interrupt.h"
#include "measure/host.h"

#define POLL_MS 250

struct message {
    enum {
        MESSAGE_CASE,
        MESSAGE_ROW,
        MESSAGE_FAILURE,
        MESSAGE_END
    } kind;
    union {
        struct case_info info;
        struct measurement row;
        struct error failure;
    };
};

_Static_assert(sizeof(struct message) <= PIPE_BUF, "a message must arrive whole or not at all");

static void send_message(const struct worker_orders *orders, const struct message *message)
{
    if (write(orders->pipe, message, sizeof *message) != sizeof *message)
        _exit(ERROR_FAILED);
}

void worker_fail(const struct worker_orders *orders, const struct error *failure)
{
    send_message(orders, &(struct message){.kind = MESSAGE_FAILURE, .failure = *failure});
}

void worker_serve(const struct plan *plan, const struct worker_orders *orders)
{
    struct measurement rows[STEP_KERNELS_MAX];
    struct error failure = {0};

    prctl(PR_SET_NAME, "visbench");
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        send_message(orders, &(struct message){.kind = MESSAGE_CASE, .info = step->bench.info});
        if (!plan_time_step(plan, step, orders->repetition, rows, &failure)) {
            worker_fail(orders, &failure);
            return;
        }
        for (size_t i = 0; i < step->kernel_count; i++)
            send_message(orders, &(struct message){.kind = MESSAGE_ROW, .row = rows[i]});
    }
    send_message(orders, &(struct message){.kind = MESSAGE_END});
}

bool worker_read_orders(struct worker_orders *orders, int count, const char **words, struct error *err)
{
    struct stat status;

    if (count >= WORKER_ARGUMENTS) {
        *orders = (struct worker_orders){.pipe = (int)strtol(words[0], NULL, 10),
                                         .repetition = (unsigned)strtoul(words[1], NULL, 10),
                                         .memory_bytes = strtoull(words[2], NULL, 10)};
        if (orders->pipe > STDERR_FILENO && fstat(orders->pipe, &status) == 0 && S_ISFIFO(status.st_mode))
            return true;
    }
    return error_set(err, ERROR_INPUT, "only 'visbench run' starts a worker");
}

/* Returns only if it fails. */
static void execute_worker(const struct worker_method *method, const struct worker_orders *orders)
{
    const char **argv = calloc(2 + WORKER_ARGUMENTS + method->argument_count + 1, sizeof *argv);
    char words[WORKER_ARGUMENTS][24];
    struct error failure;

    snprintf(words[0], sizeof words[0], "%d", orders->pipe);
    snprintf(words[1], sizeof words[1], "%u", orders->repetition);
    snprintf(words[2], sizeof words[2], "%" PRIu64, orders->memory_bytes);
    if (argv != NULL) {
        const char *head[] = {"visbench", "worker", words[0], words[1], words[2]};

        memcpy(argv, head, sizeof head);
        memcpy(argv + COUNT_OF(head), method->arguments, method->argument_count * sizeof *argv);
        execv("/proc/self/exe", (char **)argv);
    }
    error_format(&failure, ERROR_FAILED, "cannot start a worker from /proc/self/exe: %s", strerror(errno));
    worker_fail(orders, &failure);
    free(argv);
}

static _Noreturn void become_worker(const struct worker_method *method, int pipe, unsigned repetition)
{
    const struct worker_orders orders = {.pipe = fcntl(pipe, F_DUPFD, STDERR_FILENO + 1),
                                         .repetition = repetition,
                                         .memory_bytes = method->plan->request.memory_bytes};

    interrupts_release();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (host_emulates_process())
        worker_serve(method->plan, &orders);
    else
        execute_worker(method, &orders);
    _exit(0);
}

/* The parent's view of a worker. */
struct watch {
    pid_t pid;
    int pipe;
    struct case_info current;
    bool ended;
};

/* Records rows until the pipe closes. Once interrupted, it still takes those that were already sent. */
static bool receive(struct watch *watch, struct recorder *recorder, struct error *err)
{
    struct message message;

    for (;;) {
        if (interrupt_pending())
            kill(watch->pid, SIGKILL);
        if (watch->current.name[0] != '\0')
            run_show_progress(recorder, &watch->current);
        if (poll(&(struct pollfd){.fd = watch->pipe, .events = POLLIN}, 1, POLL_MS) <= 0)
            continue;
        if (read(watch->pipe, &message, sizeof message) != sizeof message)
            return true;
        if (message.kind == MESSAGE_FAILURE) {
            *err = message.failure;
            return false;
        }
        if (message.kind == MESSAGE_ROW && !run_record(recorder, &message.row, err))
            return false;
        if (message.kind == MESSAGE_CASE)
            watch->current = message.info;
        watch->ended = message.kind == MESSAGE_END;
    }
}

static bool explain_exit(const struct watch *watch, int status, struct error *err)
{
    if (interrupt_pending() || (watch->ended && status == 0))
        return true;
    if (WIFSIGNALED(status))
        error_format(err, ERROR_FAILED, "the worker process died: %s%s", strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? " (is the machine out of memory?)" : "");
    else
        error_format(err, ERROR_FAILED, "the worker process ended with status %d", WEXITSTATUS(status));
    if (watch->current.name[0] != '\0' && !watch->ended)
        error_prepend(err, "%s/%s", watch->current.suite, watch->current.name);
    return false;
}

bool worker_repeat(void *context, struct recorder *recorder, unsigned repetition, struct error *err)
{
    int ends[2], status = 0;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, ERROR_FAILED, "cannot make a pipe: %s", strerror(errno));
    struct watch watch = {.pid = fork(), .pipe = ends[0]};

    if (watch.pid == 0) {
        close(ends[0]);
        become_worker(context, ends[1], repetition);
    }
    if (watch.pid < 0)
        error_format(err, ERROR_FAILED, "cannot start a worker process: %s", strerror(errno));
    close(ends[1]);
    const bool received = watch.pid > 0 && receive(&watch, recorder, err);

    close(ends[0]);
    if (watch.pid < 0)
        return false;
    if (!received)
        kill(watch.pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(watch.pid, &status, 0));
    return received && explain_exit(&watch, status, err);
}
