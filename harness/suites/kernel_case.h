/* How the snapshot, clog, hint, page and vacuum suites describe their cases. */
#pragma once

#include "suites/suite.h"
#include "workloads/stream.h"

#define HEADLINE_PAGES 64u
#define HEADLINE_LOOKUPS 65536u
#define SWEEP_LOOKUPS 4096u

enum case_data {
    DATA_PAGES,
    DATA_DRAWN_XIDS,
    DATA_SNAPSHOT_LOOKUPS, /* these three come from the dataset's pages */
    DATA_CLOG_READS,
    DATA_INFOMASKS,
};

/*
 * A pass of the timer takes one view: so many pages or XIDs of one dataset. A case has many views and uses
 * them in turn, because a branch predictor would learn a single one by heart.
 */
struct kernel_case {
    enum case_data data;
    struct stream_spec stream; /* for DATA_DRAWN_XIDS */
    uint32_t dataset_count;
    uint32_t view_units;           /* pages, or drawn XIDs; 0 for all of a dataset's */
    uint32_t view_count;           /* for DATA_DRAWN_XIDS */
    uint32_t lookups_per_snapshot; /* if set, preparation is timed too, once for so many lookups */
    bool steady;                   /* `auto` is told to expect endless lookups, not one view's */
    bool single;                   /* one XID a call */
    bool huge_pages;               /* under clog */
    bool with_writer;              /* one thread commits while the others read */
    bool settles_hints;
};

/* A case as it is being written. */
struct case_draft {
    struct bench_case bench;
    struct kernel_case settings;
};

struct case_list {
    const struct suite *suite;
    const struct suite_options *options;
    case_sink_fn *add;
    void *sink;
};

struct kernel_case kernel_case_of(const struct bench_case *bench);

void draft_name(struct case_draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
void draft_input(struct case_draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
void draft_sweep(struct case_draft *draft, const char *name, const char *x_name, double x);

/* A case that scans `pages` pages of the workload in a pass. */
struct case_draft draft_pages(struct workload workload, uint32_t pages);

/* The case for --workload. */
struct case_draft draft_source(const struct source *source, enum case_data data);

void case_add(const struct case_list *list, struct case_draft draft);

/* 64 pages with an XID a row, 5% of them aborted and 20% deleted by one later XID. */
struct workload oltp_workload(uint32_t hinted);

/*
 * Which kernels a sweep takes: all but the algorithms named, and of one with several builds only the widest
 * that this CPU runs. A new rival is therefore in every sweep. Keep one of these static for each choice.
 */
struct kernel_choice {
    const char *left_out; /* names without an instruction set, each between spaces */
    char regex[1024];
};

/* For bench_case.kernels. */
const char *choose_kernels(const struct case_list *list, struct kernel_choice *choice);

/* As in "16k" or "4m", in powers of 1,024, for case names. */
struct short_count {
    char text[24];
};

struct short_count short_count(uint64_t count);

/* Of the sizes that a working-set sweep visits, whether the default run takes this one. */
bool is_cache_landmark(const struct suite_options *options, uint64_t bytes);

/* A power of two well beyond the last cache. */
uint64_t bytes_beyond_caches(const struct suite_options *options);
