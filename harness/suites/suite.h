/* A suite joins inputs to a family of kernels. Listing, checking and timing all go through this. */
#pragma once

#include "base/error.h"
#include "measure/team.h"
#include "result/measurement.h"
#include "simd/kernel_id.h"
#include "workloads/source.h"

enum run_depth {
    DEPTH_QUICK,
    DEPTH_DEFAULT,
    DEPTH_FULL,
};

struct suite_options {
    enum run_depth depth;
    uint64_t seed;               /* the same in every repetition */
    const struct source *source; /* from --workload, or NULL for the built-in cases */
    unsigned slru_buffers;       /* of each pg-model log; a multiple of 16 */
    uint64_t cache_bytes[3];     /* one L1 data, L2 and L3 cache; 0 where unknown */
    unsigned cpu_count;          /* that this run may use */
    const unsigned *cpus;        /* their OS numbers, in the order that teams take them */
    unsigned line_bytes;         /* of a cache line; 0 if unknown */
};

enum case_threads {
    THREADS_ONE,       /* one, unless --threads says otherwise */
    THREADS_SWEEP_KEY, /* swept; without --threads, only `auto` and `pg-model` run on more than one */
    THREADS_SWEEP,     /* swept, for every kernel */
    THREADS_ALL,       /* one row, on every CPU allowed, unless --threads says otherwise */
    THREADS_PAIR,      /* two, on the CPUs that the case names */
};

struct bench_case {
    struct case_info info;
    enum run_depth depth; /* the shallowest run that includes it */
    enum case_threads threads;
    unsigned min_threads;      /* with fewer, the case is skipped aloud; 0 means 1 */
    unsigned max_threads;      /* 0 for no limit */
    unsigned pair[2];          /* for THREADS_PAIR */
    const char *kernels;       /* an extended regex for the kernels that take part, or NULL for all */
    unsigned duration_factor;  /* a sample lasts this many times the usual; 0 means 1 */
    uint64_t bytes;            /* the most memory that open() takes, */
    uint64_t bytes_per_thread; /* plus this for each thread */
    struct workload workload;  /* these two are the suite's own notes */
    uint64_t settings[6];
};

enum check_outcome {
    CHECK_AGREES,
    CHECK_SKIP,   /* the kernel cannot take this input; the error's message says why */
    CHECK_FAILED, /* a wrong answer or bad input; the run stops */
};

typedef void case_sink_fn(void *sink, const struct bench_case *bench);

struct suite {
    const char *name;
    bool takes_workload;

    /* The name is NULL past the last kernel. */
    struct kernel_id (*kernel)(size_t index);

    /* Lists the cases of every depth. Must be quick: it builds nothing. */
    void (*list_cases)(const struct suite_options *options, case_sink_fn *add, void *sink);

    /* Builds a case's input for one team. The arguments outlive the input. Returns NULL on failure. */
    void *(*open)(const struct bench_case *bench, const struct suite_options *options, struct team *team,
                  uint64_t *input_hash, struct error *err);

    /* Holds an available kernel against the reference on this very input. Comes before any sample(). */
    enum check_outcome (*check)(void *input, size_t kernel, struct error *err);

    /* *sample arrives zeroed. */
    bool (*sample)(void *input, size_t kernel, uint64_t duration_ns, struct sample *sample,
                   struct error *err);

    void (*close)(void *input);
};

extern const struct suite snapshot_suite;
extern const struct suite clog_suite;
extern const struct suite hint_suite;
extern const struct suite page_suite;
extern const struct suite vacuum_suite;
extern const struct suite xid_suite;
extern const struct suite mixed_suite;
extern const struct suite machine_suite;
