/* The page suite: which of a heap page's tuples are visible? */
#include "page/host.h"
#include "page/kernel.h"
#include "suites/library.h"

#define DRAM_PAGES 43244u /* 8,000,000 rows */
#define WIDE_DRAM_PAGES 40000u
#define REAL_DRAM_FACTOR 5u /* times a preset's pages, as in versus/real_inputs.sql */
#define WORKING_SET_MIN (16u << 10)
#define WORKING_SET_MAX (512u << 20)

static struct kernel_id kernel_at(size_t index)
{
    return index < page_kernel_count ? page_kernels[index]->id : library_kernel(index - page_kernel_count);
}

static const struct scan_setup *setup(const struct task *task)
{
    return page_kernels[task->kernel]->setup;
}

static size_t run(struct task *task)
{
    const struct page_kernel *kernel = page_kernels[task->kernel];
    int found = 0;

    for (size_t i = 0; i < task->slice.units && found >= 0; i++)
        found = page_scan(kernel, &task->scan, task_page(task, i), task_page(task, i + 1), task->answers,
                          &task->fault);
    return found < 0 ? 0 : (size_t)found * sizeof(uint16_t);
}

static const struct real_table {
    const char *name, *preset, *description;
    bool window_grows; /* with the table, because it covers a share of the traffic */
} real_tables[] = {
    {"accounts", "accounts", "pgbench's accounts after a run", false},
    {"order-lines", "order-lines", "order lines of mixed widths, with HOT updates and pruned pages", false},
    {"queue", "queue", "a job queue behind an open transaction", false},
    {"fk-parent", "fk-parent", "a parent table under foreign-key locks", true},
    {"standby", "standby-vacuumed", "a standby's view of a vacuumed table", false},
};

/* In cache, each pass scans a slice of the table. Out of cache, it scans the whole of a larger one. */
static void add_real_table(const struct case_list *list, const struct real_table *table, bool in_cache)
{
    struct bench_case bench = {
        .info.headline = true,
        .input = {.kind = INPUT_PAGES, .workload = preset_workload(table->preset), .dataset_count = 1}};

    case_name(&bench, "%s%s", table->name, in_cache ? "" : "-dram");
    if (in_cache) {
        bench.input.slice_units = HEADLINE_PAGES;
        case_describe(&bench, "%s, %u pages at a time", table->description, HEADLINE_PAGES);
    } else {
        bench.input.workload.pages *= REAL_DRAM_FACTOR;
        bench.input.workload.window *= table->window_grows ? REAL_DRAM_FACTOR : 1;
        bench.depth = DEPTH_DEFAULT;
        bench.rivals_depth = DEPTH_FULL;
        bench.kernels = SWEEP_KERNELS;
        case_describe(&bench, "%s, about 20,000 pages", table->description);
    }
    input_case_add(list, bench);
}

static void add_headline(const struct case_list *list, const char *name, const char *input,
                         struct workload workload, enum case_threads threads)
{
    struct bench_case bench = case_of_pages(workload, workload.pages);

    case_name(&bench, "%s", name);
    case_describe(&bench, "%s", input);
    bench.info.headline = true;
    bench.threads = threads;
    bench.depth = workload.pages == DRAM_PAGES ? DEPTH_DEFAULT : DEPTH_QUICK;
    input_case_add(list, bench);
}

static void add_headlines(const struct case_list *list)
{
    struct workload bulk = workload_defaults(), unhinted = bulk, writers = bulk;

    unhinted.hinted = 0;
    writers.rows_per_transaction = 1;
    writers.running = 256;
    add_headline(list, "bulk-hinted", "64 pages from one committed transaction, hinted", bulk, THREADS_ONE);
    add_headline(list, "oltp-hinted",
                 "64 pages, an XID a row, 5% aborted, 20% deleted by one later XID, hinted",
                 oltp_workload(SHARE_ALL), THREADS_SWEEP_MAIN);
    add_headline(list, "bulk-unhinted", "the first scan of bulk, setting hints", unhinted, THREADS_ONE);
    add_headline(list, "oltp-unhinted", "the first scan of oltp, setting hints", oltp_workload(0),
                 THREADS_SWEEP_MAIN);
    add_headline(list, "many-writers", "64 hinted pages, an XID a row, all inside a window with 256 running",
                 writers, THREADS_ONE);
    writers.overflowed = true;
    add_headline(list, "subxid-overflow", "many-writers under an overflowed snapshot", writers, THREADS_ONE);
    writers.ended_later = 0;
    add_headline(list, "subxid-overflow-open", "subxid-overflow while its 256 writers are still open",
                 writers, THREADS_ONE);
    bulk.pages = DRAM_PAGES;
    add_headline(list, "bulk-hinted-dram", "bulk-hinted at 8,000,000 rows", bulk, THREADS_ONE);
}

static void add_swept(const struct case_list *list, struct bench_case bench, bool usual)
{
    bench.depth = usual ? DEPTH_DEFAULT : DEPTH_FULL;
    bench.kernels = SWEEP_KERNELS;
    input_case_add(list, bench);
}

static void add_wide_rows_out_of_cache(const struct case_list *list, uint32_t row_bytes)
{
    struct workload workload = oltp_workload(SHARE_ALL);

    workload.row_bytes = row_bytes;

    struct bench_case bench = case_of_pages(workload, WIDE_DRAM_PAGES);

    case_name(&bench, "width-%u-dram", row_bytes);
    case_describe(&bench, "oltp-hinted with tuples of %u bytes, on 40,000 pages", row_bytes);
    add_swept(list, bench, false);
}

static void add_share_sweeps(const struct case_list *list)
{
    static const uint32_t percents[] = {0, 1, 10, 25, 50, 75, 100};
    static const struct {
        const char *name, *axis;
        size_t field;
    } sweeps[] = {
        {"dead", "deleted rows (%)", offsetof(struct workload, deleted)},
        {"all-visible", "all-visible pages (%)", offsetof(struct workload, all_visible)},
        {"multixact", "multixact rows (%)", offsetof(struct workload, multixact)},
    };

    for (size_t s = 0; s < COUNT_OF(sweeps); s++) {
        for (size_t i = 0; i < COUNT_OF(percents); i++) {
            struct workload workload = oltp_workload(SHARE_ALL);

            workload.deleted = 0;
            store_u32((uint8_t *)&workload + sweeps[s].field, PERCENT(percents[i]));

            struct bench_case bench = case_of_pages(workload, HEADLINE_PAGES);

            case_name(&bench, "%s-%u", sweeps[s].name, percents[i]);
            case_describe(&bench, "64 hinted pages, an XID a row, 5%% aborted, %u%% %s", percents[i],
                          sweeps[s].name);
            case_sweep(&bench, sweeps[s].name, sweeps[s].axis, percents[i]);
            add_swept(list, bench, percents[i] % 50 == 0);
        }
    }
}

static void add_size_sweeps(const struct case_list *list)
{
    static const uint32_t widths[] = {24, 36, 64, 128, 256, 512, 1024, 2000, 8000};

    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        struct workload workload = oltp_workload(SHARE_ALL);

        workload.row_bytes = widths[i];

        struct bench_case bench = case_of_pages(workload, HEADLINE_PAGES);

        case_name(&bench, "width-%u", widths[i]);
        case_describe(&bench, "oltp-hinted with tuples of %u bytes", widths[i]);
        case_sweep(&bench, "width", "tuple width (bytes)", widths[i]);
        add_swept(list, bench, widths[i] == 24 || widths[i] == 128 || widths[i] == 1024);
    }
    for (uint64_t size = WORKING_SET_MIN; size <= WORKING_SET_MAX; size *= 2) {
        const bool typical = represents_a_cache(list->options, size);
        struct bench_case bench = case_of_pages(oltp_workload(SHARE_ALL), (uint32_t)(size / PAGE_BYTES));

        case_name(&bench, "set-%sb", short_count(size).text);
        case_describe(&bench, "oltp-hinted on %u pages", bench.input.slice_units);
        case_sweep(&bench, "working-set", "working set (bytes)", (double)size);
        if (typical || log2_ceil(size) % 2 == 1)
            add_swept(list, bench, typical);
    }
}

/* Before and after the transactions that the snapshot lists have committed. */
static void add_overflow_sweep(const struct case_list *list, bool committed)
{
    const char *const name = committed ? "overflow-committed" : "overflow-open";
    struct workload workload = preset_workload("subxid-overflow");

    workload.ended_later = committed ? SHARE_ALL : 0;
    for (workload.window = 1u << 15; workload.window <= 1u << 21; workload.window *= 4) {
        struct bench_case bench = case_of_pages(workload, HEADLINE_PAGES);

        /* Each has a pg_subtrans of its own, of up to 8 MiB. */
        bench.input.dataset_count = 4;
        case_name(&bench, "%s-%s", name, short_count(workload.window).text);
        case_describe(&bench, "64 hinted pages, an XID a row; 64 running among %u XIDs, overflowed, and %s",
                      workload.window, committed ? "committed since" : "still open");
        case_sweep(&bench, name, "window (XIDs)", workload.window);
        add_swept(list, bench, workload.window == 1u << 21);
    }
}

static void list_cases(const struct case_list *list)
{
    if (list->options->source != NULL) {
        struct bench_case bench = case_of_source(list->options->source, INPUT_PAGES);

        bench.threads = THREADS_SWEEP_MAIN;
        input_case_add(list, bench);
        return;
    }
    for (size_t i = 0; i < 2 * COUNT_OF(real_tables); i++)
        add_real_table(list, &real_tables[i % COUNT_OF(real_tables)], i < COUNT_OF(real_tables));
    add_headlines(list);
    add_wide_rows_out_of_cache(list, 128);
    add_wide_rows_out_of_cache(list, 256);
    add_share_sweeps(list);
    add_size_sweeps(list);
    add_overflow_sweep(list, false);
    add_overflow_sweep(list, true);
}

static const struct kernel_family family = {
    .calls = {scan_bytes, scan_prepare, run}, .scan_setup = setup, .library = &library_pages};

const struct suite page_suite = FAMILY_SUITE("page", &family, kernel_at, list_cases);
