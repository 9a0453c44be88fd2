#include "suites/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "measure/latency.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define SMALLEST_SET (4 * KIB)
#define LARGEST_SET (1024 * MIB)
#define LEAST_DRAM_SET (256 * MIB)
#define LEAST_DRAM_SHARE (32 * MIB) /* of one thread among many */
#define USUAL_LINE_BYTES 64

/* The matrix is over at most this many CPUs. */
static const unsigned matrix_cpus[] = {[DEPTH_QUICK] = 4, [DEPTH_DEFAULT] = 16, [DEPTH_FULL] = 32};

static struct kernel_id kernel(size_t index)
{
    static const char *const names[MACHINE_KERNEL_COUNT] = {"limit-core-to-core", "limit-load", "limit-read",
                                                            "limit-write"};

    return (struct kernel_id)KERNEL_ID(ROLE_CEILING, index < MACHINE_KERNEL_COUNT ? names[index] : NULL);
}

/*
 * The run's CPUs are sampled in neighbouring pairs at even steps, so that near and far both show. Returns the
 * shallowest depth whose sample has this position, or one past DEPTH_FULL.
 */
static unsigned depth_of_position(unsigned position, unsigned cpu_count)
{
    for (unsigned depth = DEPTH_QUICK; depth <= DEPTH_FULL; depth++) {
        if (cpu_count <= matrix_cpus[depth])
            return depth;
        for (unsigned step = 0; step < matrix_cpus[depth]; step += 2)
            if (position - step * cpu_count / matrix_cpus[depth] < 2)
                return depth;
    }
    return DEPTH_FULL + 1;
}

static struct bench_case pair_case(enum run_depth depth)
{
    return (struct bench_case){.info = {.suite = "machine", .name = "core-to-core"},
                               .depth = depth,
                               .threads = THREADS_PAIR,
                               .kernels = "core-to-core",
                               .settings[MACHINE_PART] = MACHINE_CORE_TO_CORE};
}

static void add_pair(unsigned a, unsigned b, enum run_depth depth, case_sink_fn *add, void *sink)
{
    const unsigned low = a < b ? a : b, high = a < b ? b : a;
    struct bench_case bench = pair_case(depth);

    bench.pair[0] = low;
    bench.pair[1] = high;
    bench.info.sweep = (struct sweep_point){"core-to-core", "CPU", "CPU", low, high};
    snprintf(bench.info.name, sizeof bench.info.name, "core-to-core-%u-%u", low, high);
    snprintf(bench.info.input, sizeof bench.info.input, "a cache line passed between CPUs %u and %u, one way",
             low, high);
    add(sink, &bench);
}

static void list_pairs(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    if (options->cpu_count < 2) {
        const struct bench_case to_be_skipped = pair_case(DEPTH_QUICK);

        add(sink, &to_be_skipped);
    }
    for (unsigned i = 0; i < options->cpu_count; i++) {
        const unsigned first_depth = depth_of_position(i, options->cpu_count);

        for (unsigned j = i + 1; first_depth <= DEPTH_FULL && j < options->cpu_count; j++) {
            const uint64_t depth = max_u64(first_depth, depth_of_position(j, options->cpu_count));

            if (depth <= DEPTH_FULL)
                add_pair(options->cpus[i], options->cpus[j], (enum run_depth)depth, add, sink);
        }
    }
}

static uint64_t dram_set_bytes(const struct suite_options *options)
{
    return min_u64(max_u64(UINT64_C(1) << log2_ceil(4 * options->cache_bytes[2]), LEAST_DRAM_SET),
                   LARGEST_SET);
}

/* A quick run has a size well inside each cache, and one well outside them all. */
static enum run_depth depth_of_size(const struct suite_options *options, uint64_t bytes)
{
    static const uint64_t usual_caches[] = {32 * KIB, 512 * KIB, 8 * MIB};
    const uint64_t dram = dram_set_bytes(options);

    for (size_t level = 0; level < COUNT_OF(usual_caches); level++) {
        const uint64_t cache =
            options->cache_bytes[level] > 0 ? options->cache_bytes[level] : usual_caches[level];

        if (bytes > cache / 4 && bytes <= cache / 2)
            return DEPTH_QUICK;
    }
    if (bytes == dram)
        return DEPTH_QUICK;
    return bytes >= 16 * KIB && bytes < dram && log2_ceil(bytes) % 2 == 0 ? DEPTH_DEFAULT : DEPTH_FULL;
}

static struct bench_case memory_case(const char *stem, enum machine_kernel part, uint64_t bytes)
{
    const bool in_mib = bytes >= MIB;
    const unsigned count = (unsigned)(bytes / (in_mib ? MIB : KIB));
    struct bench_case bench = {.info.suite = "machine",
                               .kernels = part == MACHINE_LOAD ? "load" : "read|write",
                               .bytes_per_thread = bytes + 4 * MIB, /* alignment to a huge page */
                               .settings = {[MACHINE_PART] = part, [MACHINE_MEMBER_BYTES] = bytes}};

    snprintf(bench.info.name, sizeof bench.info.name, "%s-%u%c", stem, count, in_mib ? 'm' : 'k');
    snprintf(bench.info.input, sizeof bench.info.input, "%s %u %s a thread",
             part == MACHINE_LOAD ? "dependent loads scattered over"
                                  : "64 bytes at a time, in order, through",
             count, in_mib ? "MiB" : "KiB");
    return bench;
}

static void list_sizes(const char *stem, enum machine_kernel part, const struct suite_options *options,
                       case_sink_fn *add, void *sink)
{
    for (uint64_t bytes = SMALLEST_SET; bytes <= LARGEST_SET; bytes *= 2) {
        struct bench_case bench = memory_case(stem, part, bytes);

        bench.depth = depth_of_size(options, bytes);
        bench.info.sweep = (struct sweep_point){.x_name = "working set (bytes)", .x = (double)bytes};
        snprintf(bench.info.sweep.name, sizeof bench.info.sweep.name, "%s", stem);
        add(sink, &bench);
    }
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    const uint64_t share = UINT64_C(1) << log2_ceil(dram_set_bytes(options) / max_u64(options->cpu_count, 1));
    struct bench_case together = memory_case("stream-all", MACHINE_READ, max_u64(share, LEAST_DRAM_SHARE));

    list_pairs(options, add, sink);
    list_sizes("latency", MACHINE_LOAD, options, add, sink);
    list_sizes("stream", MACHINE_READ, options, add, sink);
    together.depth = DEPTH_DEFAULT;
    together.threads = THREADS_ALL;
    together.duration_factor = 4;
    add(sink, &together);
}

struct input {
    struct team *team;
    struct working_sets *sets; /* NULL for core-to-core */
};

static void *open_case(const struct bench_case *bench, const struct suite_options *options, struct team *team,
                       uint64_t *input_hash, struct error *err)
{
    const unsigned line_bytes = 1u << log2_ceil(max_u64(options->line_bytes, USUAL_LINE_BYTES));
    const uint64_t part = bench->settings[MACHINE_PART];
    struct input *input = calloc(1, sizeof *input);

    if (input == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    *input_hash = fingerprint(0, bench->info.input, strlen(bench->info.input));
    input->team = team;
    if (part == MACHINE_CORE_TO_CORE)
        return input;
    input->sets =
        working_sets_open(team, bench->settings[MACHINE_MEMBER_BYTES], line_bytes, part == MACHINE_LOAD, err);
    if (input->sets != NULL)
        return input;
    free(input);
    return NULL;
}

/* Core-to-core has nothing to check: it cannot end unless every message crosses. */
static enum check_outcome check(void *opened, size_t index, struct error *err)
{
    const struct input *input = opened;

    if (input->sets == NULL || working_sets_check(input->sets, (enum machine_kernel)index))
        return CHECK_AGREES;
    error_format(err, ERROR_FAILED, "it did not go through its whole working set");
    return CHECK_FAILED;
}

static bool take_sample(void *opened, size_t index, uint64_t duration_ns, struct sample *sample,
                        __attribute__((unused)) struct error *err)
{
    const struct input *input = opened;

    if (input->sets == NULL)
        latency_time(input->team, 1, duration_ns, sample);
    else
        working_sets_time(input->sets, (enum machine_kernel)index, duration_ns, sample);
    return true;
}

static void close_case(void *opened)
{
    struct input *input = opened;

    if (input->sets != NULL)
        working_sets_close(input->sets);
    free(input);
}

const struct suite machine_suite = {.name = "machine",
                                    .kernel = kernel,
                                    .list_cases = list_cases,
                                    .open = open_case,
                                    .check = check,
                                    .sample = take_sample,
                                    .close = close_case};
