#include "run/selection.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "measure/number_list.h"
#include "measure/pinned_team.h"

#define FILTER_BYTES_MAX 16384

struct thread_counts {
    unsigned values[THREADS_MAX];
    unsigned count;
};

struct selector {
    struct plan *plan;
    const struct suite *suite; /* the one being listed */
    regex_t *filter;           /* NULL if there is none */
    struct thread_counts asked;
    size_t step_capacity;
    struct error *err;
    bool failed;
};

static bool compile(regex_t *regex, const char *pattern, struct error *err)
{
    const int status = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
    char cause[128];

    if (status == 0)
        return true;
    regerror(status, regex, cause, sizeof cause);
    return error_set(err, ERROR_INPUT, "'%.200s' is not an extended regular expression: %s", pattern, cause);
}

static bool matches(const regex_t *regex, const char *text)
{
    return regex == NULL || regexec(regex, text, 0, NULL, 0) == 0;
}

static unsigned least_threads(const struct bench_case *bench)
{
    return bench->threads == THREADS_PAIR ? 2 : (unsigned)max_u64(bench->min_threads, 1);
}

static unsigned most_threads(const struct bench_case *bench)
{
    return bench->threads == THREADS_PAIR ? 2 : bench->max_threads > 0 ? bench->max_threads : THREADS_MAX;
}

/* The thread counts that a case runs with. Unless the user gave them, none is above the number of CPUs. */
static void choose_threads(const struct selector *selector, const struct bench_case *bench,
                           struct thread_counts *chosen)
{
    const unsigned cpus = selector->plan->placement.count;
    const unsigned least = least_threads(bench), top = (unsigned)min_u64(cpus, most_threads(bench));

    chosen->count = 0;
    if (selector->asked.count > 0) {
        for (unsigned i = 0; i < selector->asked.count; i++) {
            const unsigned threads = selector->asked.values[i];

            if (threads >= least && threads <= (bench->threads == THREADS_PAIR ? top : most_threads(bench)))
                chosen->values[chosen->count++] = threads;
        }
    } else if (least <= top) {
        if (bench->threads == THREADS_SWEEP || bench->threads == THREADS_SWEEP_KEY)
            for (unsigned threads = 1u << log2_ceil(least); threads < top; threads *= 2)
                chosen->values[chosen->count++] = threads;
        chosen->values[chosen->count++] = bench->threads == THREADS_ONE ? least : top;
    }
}

static bool is_key_kernel(const char *name)
{
    return strcmp(name, "auto") == 0 || strcmp(name, "pg-model") == 0 || strcmp(name, "postgres") == 0;
}

static bool choose_kernels(const struct selector *selector, const regex_t *takers, struct step *step)
{
    const bool key_only = step->bench.threads == THREADS_SWEEP_KEY && selector->asked.count == 0 &&
                          step->threads > least_threads(&step->bench);
    const char *name;

    for (size_t i = 0; (name = step->suite->kernel(i).name) != NULL; i++) {
        if (!matches(takers, name) || (key_only && !is_key_kernel(name)) ||
            !matches(selector->filter, row_name(&step->bench.info, name, step->threads).text))
            continue;
        if (step->kernel_count == STEP_KERNELS_MAX)
            return error_set(selector->err, ERROR_FAILED, "suite %s has more than %d kernels in a case",
                             step->suite->name, STEP_KERNELS_MAX);
        step->kernels[step->kernel_count++] = i;
    }
    return true;
}

static unsigned long long mebibytes(uint64_t bytes)
{
    return round_up(bytes, 1 << 20) >> 20;
}

/* A case too large for this host is skipped, but the user's own workload is what the run was for. */
static bool fit_memory(const struct plan *plan, struct step *step, struct error *err)
{
    const uint64_t room = plan->request.memory_bytes;
    const uint64_t input = max_u64(step->bench.bytes, plan->source.bytes);
    const uint64_t need = input + (step->bench.bytes_per_thread + MEMBER_STACK_BYTES) * step->threads;

    if (need <= room || step->skipped[0] != '\0')
        return true;
    snprintf(step->skipped, sizeof step->skipped, "needs %llu MiB of memory, and there is room for %llu MiB",
             mebibytes(need), (unsigned long long)room >> 20);
    if (plan->options.source != NULL && step->threads == 1)
        return error_set(err, ERROR_INPUT, "%s: the workload %s", plan->request.workload, step->skipped);
    return true;
}

static bool add_step(struct selector *selector, const regex_t *takers, struct step step)
{
    struct plan *plan = selector->plan;

    if (!choose_kernels(selector, takers, &step))
        return false;
    if (step.kernel_count == 0)
        return true;
    if (!fit_memory(plan, &step, selector->err))
        return false;
    if (plan->step_count == selector->step_capacity) {
        selector->step_capacity = selector->step_capacity * 2 + 64;
        struct step *steps = reallocarray(plan->steps, selector->step_capacity, sizeof step);

        if (steps == NULL)
            return error_out_of_memory(selector->err);
        plan->steps = steps;
    }
    plan->steps[plan->step_count++] = step;
    plan->row_count += step.kernel_count;
    return true;
}

static bool add_steps(struct selector *selector, const struct bench_case *bench, const regex_t *takers)
{
    const unsigned least = least_threads(bench), most = most_threads(bench);
    struct step step = {.suite = selector->suite, .bench = *bench, .threads = least};
    struct thread_counts chosen;

    snprintf(step.bench.info.suite, sizeof step.bench.info.suite, "%s", selector->suite->name);
    choose_threads(selector, bench, &chosen);
    for (unsigned i = 0; i < chosen.count; i++) {
        step.threads = chosen.values[i];
        if (!add_step(selector, takers, step))
            return false;
    }
    if (chosen.count > 0)
        return true;
    if (least > selector->plan->placement.count)
        snprintf(step.skipped, sizeof step.skipped, "needs %u CPUs, and the run has %u", least,
                 selector->plan->placement.count);
    else if (most == THREADS_MAX)
        snprintf(step.skipped, sizeof step.skipped, "--threads has no count of %u or more", least);
    else
        snprintf(step.skipped, sizeof step.skipped, "--threads has no count from %u to %u", least, most);
    return add_step(selector, takers, step);
}

static void add_case(void *sink, const struct bench_case *bench)
{
    struct selector *selector = sink;
    regex_t takers;

    if (selector->failed || (selector->filter == NULL && bench->depth > selector->plan->request.depth))
        return;
    selector->failed = !compile(&takers, bench->kernels != NULL ? bench->kernels : "", selector->err);
    if (!selector->failed) {
        selector->failed = !add_steps(selector, bench, &takers);
        regfree(&takers);
    }
}

static bool is_named(const struct run_request *request, const struct suite *suite)
{
    for (size_t i = 0; i < request->suite_count; i++)
        if (strcasecmp(request->suites[i], suite->name) == 0)
            return true;
    return false;
}

static bool check_suite_name(const struct run_request *request, const char *name,
                             const struct suite *const *suites, struct error *err)
{
    char known[256] = "";

    for (; *suites != NULL; suites++) {
        const size_t length = strlen(known);

        if (strcasecmp(name, (*suites)->name) == 0)
            return request->workload == NULL || (*suites)->takes_workload ||
                   error_set(err, ERROR_INPUT, "suite %s takes no --workload", (*suites)->name);
        snprintf(known + length, sizeof known - length, "%s%s", length > 0 ? ", " : "", (*suites)->name);
    }
    return error_set(err, ERROR_INPUT, "unknown suite '%.200s'; the suites are %s", name, known);
}

static bool list_suites(struct selector *selector, const struct suite *const *suites)
{
    const struct run_request *request = &selector->plan->request;

    for (; *suites != NULL; suites++) {
        selector->suite = *suites;
        if ((request->suite_count == 0 || is_named(request, *suites)) &&
            (request->workload == NULL || (*suites)->takes_workload))
            (*suites)->list_cases(&selector->plan->options, add_case, selector);
    }
    if (selector->failed || selector->plan->row_count > 0)
        return !selector->failed;
    if (request->filter == NULL)
        return error_set(selector->err, ERROR_INPUT, "those suites have no case at this depth; try --full");
    return error_set(selector->err, ERROR_INPUT,
                     "--filter '%.200s' matches no row; rows are named SUITE/CASE/KERNEL/threads:N, and "
                     "'visbench list' shows the parts",
                     request->filter);
}

static int by_count(const void *left, const void *right)
{
    return (int)*(const unsigned *)left - (int)*(const unsigned *)right;
}

bool select_steps(struct plan *plan, const struct suite *const *suites, struct error *err)
{
    const struct run_request *request = &plan->request;
    struct selector selector = {.plan = plan, .err = err};
    regex_t filter;

    for (size_t i = 0; i < request->suite_count; i++)
        if (!check_suite_name(request, request->suites[i], suites, err))
            return false;
    if (request->threads != NULL && !number_list_parse(request->threads, 1, THREADS_MAX,
                                                       selector.asked.values, &selector.asked.count, err))
        return error_locate(err, "--threads '%s'", request->threads);
    qsort(selector.asked.values, selector.asked.count, sizeof(unsigned), by_count);
    if (request->filter == NULL)
        return list_suites(&selector, suites);
    if (strlen(request->filter) > FILTER_BYTES_MAX)
        return error_set(err, ERROR_INPUT, "--filter is longer than %d bytes", FILTER_BYTES_MAX);
    if (!compile(&filter, request->filter, err))
        return error_locate(err, "--filter");
    selector.filter = &filter;
    const bool done = list_suites(&selector, suites);

    regfree(&filter);
    return done;
}
