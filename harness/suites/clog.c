/* The clog suite: did an XID commit? */
#include "clog/kernel.h"
#include "suites/kernel_suite.h"

#define SPAN_BYTES_MIN (4u << 10)
#define SPAN_BYTES_MAX (512u << 20)
#define HISTORY_MAX ((1u << 31) - 4000000u) /* short of the stop limit */
#define VIEWS_MAX 1024u
#define WRITER_REACH 1024u

static struct kernel_id kernel_at(size_t index)
{
    return index < clog_kernel_count ? clog_kernels[index]->id : (struct kernel_id){0};
}

static size_t run(struct task *task)
{
    const struct clog_kernel kernel = *clog_kernels[task->kernel];
    const struct dataset *dataset = task_dataset(task);
    const struct clog_reader reader = {&dataset->logs, dataset->snapshot.xmin, &task->backend};
    const uint32_t *xids = task->data;
    uint8_t *committed = task->answers;
    const size_t count = task->units;

    if (task->input->settings.single) {
        for (size_t i = 0; i < count; i++)
            committed[i] = kernel.read_one(&reader, xids[i]);
    } else {
        for (size_t i = 0; i < count; i += BATCH_UNITS)
            kernel.read(&reader, xids + i, min_u64(count - i, BATCH_UNITS), committed + i);
    }
    return count;
}

static size_t footprint(const struct task *task)
{
    return kernel_at(task->kernel).role == ROLE_MODEL
               ? model_cluster_buffer_bytes(task->backend.cluster)
               : (size_t)task_dataset(task)->logs.clog.page_count * SLRU_PAGE_BYTES;
}

/* Random reads would take longer than a sample to do this themselves. */
static void rewarm(const struct kernel_input *input, const struct suite_options *options)
{
    const struct clog *clog = &input->datasets[0].logs.clog;
    const size_t bytes = (size_t)clog->page_count * SLRU_PAGE_BYTES;
    const size_t newest = min_u64(bytes, bytes_beyond_caches(options) / 4);

    if (input->settings.data == DATA_DRAWN_XIDS)
        warm_cache(clog->bits + bytes - newest, newest);
}

/* Commits the newest XIDs over and over: a writer's locks and stores, while the answers stay as checked. */
static void commit(struct task *task, uint64_t turn)
{
    const struct dataset *dataset = task_dataset(task);
    const uint32_t xid = dataset->snapshot.xmin - WRITER_REACH + (uint32_t)(turn % WRITER_REACH);
    volatile uint8_t *byte = (uint8_t *)dataset->logs.clog.bits + (xid - dataset->logs.clog.first_xid) / 4;

    if (kernel_at(task->kernel).role == ROLE_MODEL)
        model_recommit(&task->backend, xid);
    else
        *byte |= 0;
}

/* One XID at a time, the flat kernels are all the same function. */
static void add_swept(const struct case_list *list, struct case_draft draft)
{
    static struct kernel_choice batched = {.left_out = " reference "};
    static struct kernel_choice flat_once = {.left_out =
                                                 " reference flat-prefetch gather gather-prefetch nearby "};
    const bool brief = draft.settings.single || draft.bench.threads == THREADS_SWEEP;

    draft.bench.kernels = choose_kernels(list, brief ? &flat_once : &batched);
    case_add(list, draft);
}

static struct case_draft draft_reads(uint32_t history, enum stream_pattern pattern, enum run_depth depth)
{
    /* Enough different reads to touch a large log all over, so that caches cannot hold just those. */
    const uint32_t views = (uint32_t)min_u64(max_u64(history / 128 / SWEEP_LOOKUPS, 32), VIEWS_MAX);
    struct case_draft draft = {
        .bench = {.workload = workload_defaults(), .depth = depth},
        .settings = {.data = DATA_DRAWN_XIDS,
                     .stream = {.pattern = pattern},
                     .dataset_count = 1,
                     .view_units = SWEEP_LOOKUPS,
                     .view_count = views},
    };

    draft.bench.workload.pages = 0;
    draft.bench.workload.history = history;
    draft.bench.workload.aborted = PERCENT(5);
    return draft;
}

static void add_headlines(const struct case_list *list)
{
    struct case_draft draft = draft_reads(1000000, STREAM_HISTORY, DEPTH_QUICK);

    draft_name(&draft, "span-1m");
    draft_input(&draft, "uniform over the last 1,000,000 XIDs, 5%% aborted");
    draft.settings.view_units = HEADLINE_LOOKUPS;
    draft.settings.view_count = 4;

    struct case_draft single = draft;

    draft.bench.info.headline = true;
    draft.bench.threads = THREADS_SWEEP_KEY;
    case_add(list, draft);
    single.settings.single = true;
    add_swept(list, single);
}

static void add_span_sweeps(const struct case_list *list)
{
    static const struct {
        const char *name, *words;
        enum stream_pattern pattern;
        uint32_t run_length;
        bool huge_pages;
    } sweeps[] = {
        {"uniform", "uniform reads", STREAM_HISTORY, 1, false},
        {"recent", "reads skewed to the newest", STREAM_RECENT_HISTORY, 1, false},
        {"runs", "runs of about 32 reads of one XID", STREAM_HISTORY, 32, false},
        {"huge", "uniform reads on huge pages", STREAM_HISTORY, 1, true},
    };
    const uint64_t beyond = min_u64(bytes_beyond_caches(list->options), SPAN_BYTES_MAX);

    for (size_t i = 0; i < COUNT_OF(sweeps); i++) {
        for (uint64_t bytes = SPAN_BYTES_MIN; bytes <= SPAN_BYTES_MAX; bytes *= 2) {
            const bool landmark = is_cache_landmark(list->options, bytes) || bytes == beyond;
            const bool usual = landmark && (i == 0 || (!sweeps[i].huge_pages && bytes < beyond));
            const uint32_t history = (uint32_t)min_u64(bytes * 4, HISTORY_MAX);
            struct case_draft draft =
                draft_reads(history, sweeps[i].pattern, usual ? DEPTH_DEFAULT : DEPTH_FULL);

            if (!landmark && log2_ceil(bytes) % 2 == 0)
                continue;
            draft.settings.stream.run_length = sweeps[i].run_length;
            draft.settings.huge_pages = sweeps[i].huge_pages;
            draft.bench.bytes = sweeps[i].huge_pages ? bytes : 0;
            draft_name(&draft, "%s-%sb", sweeps[i].name, short_count(bytes).text);
            draft_input(&draft, "%s, over the last %u XIDs; the model has %u buffers", sweeps[i].words,
                        history, list->options->slru_buffers);
            draft_sweep(&draft, sweeps[i].name, "working set (bytes)", (double)bytes);
            add_swept(list, draft);
        }
    }
}

static void add_contended(const struct case_list *list, bool with_writer)
{
    struct case_draft draft = draft_reads(1000000, STREAM_RECENT_HISTORY, DEPTH_DEFAULT);

    draft.settings.with_writer = with_writer;
    draft.bench.threads = THREADS_SWEEP;
    draft.bench.min_threads = with_writer ? 2 : 1;
    draft_name(&draft, with_writer ? "beside-writer" : "readers-alone");
    draft_input(&draft, "reads skewed to the newest of 1,000,000 XIDs%s",
                with_writer ? "; one of the threads commits every microsecond, and is not counted" : "");
    add_swept(list, draft);
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    const struct case_list list = {&clog_suite, options, add, sink};

    if (options->source != NULL) {
        for (int single = 0; single <= 1; single++) {
            struct case_draft draft = draft_source(options->source, DATA_CLOG_READS);

            draft.settings.single = single;
            add_swept(&list, draft);
        }
        return;
    }
    add_headlines(&list);
    add_span_sweeps(&list);
    add_contended(&list, false);
    add_contended(&list, true);
}

const struct kernel_family clog_family = {
    .kernel = kernel_at, .run = run, .footprint = footprint, .rewarm = rewarm, .commit = commit};

DEFINE_KERNEL_SUITE(clog);
