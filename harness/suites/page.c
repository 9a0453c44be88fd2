/* The page suite: which of a heap page's tuples are visible? */
#include "page/host.h"
#include "page/kernel.h"
#include "suites/kernel_suite.h"

#define DRAM_PAGES 43244u /* 8,000,000 rows */
#define WORKING_SET_MIN (16u << 10)
#define WORKING_SET_MAX (512u << 20)

static struct kernel_id kernel_at(size_t index)
{
    return index < page_kernel_count ? page_kernels[index]->id : (struct kernel_id){0};
}

static const struct scan_setup *setup(const struct task *task)
{
    return page_kernels[task->kernel]->setup;
}

DEFINE_SCAN_PREPARATION(setup)

static size_t run(struct task *task)
{
    const struct page_kernel *kernel = page_kernels[task->kernel];
    int found = 0;

    for (size_t i = 0; i < task->units && found >= 0; i++)
        found = page_scan(kernel, &task->scan, task_page(task, i), task_page(task, i + 1), task->answers,
                          &task->fault);
    return found < 0 ? 0 : (size_t)found * sizeof(uint16_t);
}

static void add_headline(const struct case_list *list, const char *name, const char *input,
                         struct workload workload, enum case_threads threads)
{
    struct case_draft draft = draft_pages(workload, workload.pages);

    draft_name(&draft, "%s", name);
    draft_input(&draft, "%s", input);
    draft.bench.info.headline = true;
    draft.bench.threads = threads;
    draft.bench.depth = workload.pages == DRAM_PAGES ? DEPTH_DEFAULT : DEPTH_QUICK;
    case_add(list, draft);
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
                 oltp_workload(SHARE_ALL), THREADS_SWEEP_KEY);
    add_headline(list, "bulk-unhinted", "the first scan of bulk, setting hints", unhinted, THREADS_ONE);
    add_headline(list, "oltp-unhinted", "the first scan of oltp, setting hints", oltp_workload(0),
                 THREADS_SWEEP_KEY);
    add_headline(list, "many-writers", "64 hinted pages, an XID a row, all inside a window with 256 running",
                 writers, THREADS_ONE);
    writers.overflowed = true;
    add_headline(list, "subxid-overflow", "many-writers under an overflowed snapshot", writers, THREADS_ONE);
    bulk.pages = DRAM_PAGES;
    add_headline(list, "bulk-hinted-dram", "bulk-hinted at 8,000,000 rows", bulk, THREADS_ONE);
}

static void add_swept(const struct case_list *list, struct case_draft draft, bool usual)
{
    static struct kernel_choice choice = {.left_out = " reference "};

    draft.bench.depth = usual ? DEPTH_DEFAULT : DEPTH_FULL;
    draft.bench.kernels = choose_kernels(list, &choice);
    case_add(list, draft);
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

            struct case_draft draft = draft_pages(workload, HEADLINE_PAGES);

            draft_name(&draft, "%s-%u", sweeps[s].name, percents[i]);
            draft_input(&draft, "64 hinted pages, an XID a row, 5%% aborted, %u%% %s", percents[i],
                        sweeps[s].name);
            draft_sweep(&draft, sweeps[s].name, sweeps[s].axis, percents[i]);
            add_swept(list, draft, percents[i] % 50 == 0);
        }
    }
}

static void add_size_sweeps(const struct case_list *list)
{
    static const uint32_t widths[] = {24, 36, 64, 128, 256, 512, 1024, 2000, 8000};

    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        struct workload workload = oltp_workload(SHARE_ALL);

        workload.row_bytes = widths[i];

        struct case_draft draft = draft_pages(workload, HEADLINE_PAGES);

        draft_name(&draft, "width-%u", widths[i]);
        draft_input(&draft, "oltp-hinted with tuples of %u bytes", widths[i]);
        draft_sweep(&draft, "width", "tuple width (bytes)", widths[i]);
        add_swept(list, draft, widths[i] == 24 || widths[i] == 128 || widths[i] == 1024);
    }
    for (uint64_t size = WORKING_SET_MIN; size <= WORKING_SET_MAX; size *= 2) {
        const bool landmark = is_cache_landmark(list->options, size);
        struct case_draft draft = draft_pages(oltp_workload(SHARE_ALL), (uint32_t)(size / PAGE_BYTES));

        draft_name(&draft, "set-%sb", short_count(size).text);
        draft_input(&draft, "oltp-hinted on %u pages", draft.settings.view_units);
        draft_sweep(&draft, "working-set", "working set (bytes)", (double)size);
        if (landmark || log2_ceil(size) % 2 == 1)
            add_swept(list, draft, landmark);
    }
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    const struct case_list list = {&page_suite, options, add, sink};

    if (options->source != NULL) {
        struct case_draft draft = draft_source(options->source, DATA_PAGES);

        draft.bench.threads = THREADS_SWEEP_KEY;
        case_add(&list, draft);
        return;
    }
    add_headlines(&list);
    add_share_sweeps(&list);
    add_size_sweeps(&list);
}

const struct kernel_family page_family = {
    .kernel = kernel_at, .bytes = bytes, .prepare = prepare, .run = run};

DEFINE_KERNEL_SUITE(page);
