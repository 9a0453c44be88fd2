#include "suites/snapshot_cases.h"

#define WINDOW_PER_RUNNING 16u
#define WINDOW_MAX ((uint32_t)INT32_MAX)
#define RUNNING_AXIS "running XIDs"
#define WINDOW_AXIS "window (XIDs)"

struct point {
    uint32_t value;
    enum run_depth depth;
};

static struct case_draft draft_lookups(uint32_t running, uint32_t window, bool single, enum run_depth depth)
{
    struct case_draft draft = {
        .bench = {.workload = workload_defaults(),
                  .depth = depth,
                  .bytes_per_thread = min_u64((uint64_t)8 * window, 1u << 28)},
        .settings = {.data = DATA_DRAWN_XIDS,
                     .stream = {STREAM_WINDOW, SHARE_ALL, HITS_BY_CHANCE, 1},
                     .dataset_count = window <= 1u << 16 ? 16 : 2,
                     .view_units = SWEEP_LOOKUPS,
                     .view_count = 32,
                     .steady = true,
                     .single = single},
    };

    draft.bench.workload.pages = 0;
    draft.bench.workload.running = running;
    draft.bench.workload.window = window;
    draft_input(&draft, "%u running among %u XIDs; uniform lookups in that window", running, window);
    return draft;
}

static uint32_t usual_window(uint32_t running)
{
    return WINDOW_PER_RUNNING * (uint32_t)max_u64(running, 4);
}

static void add_swept(const struct case_list *list, struct case_draft draft)
{
    static struct kernel_choice all = {.left_out = " reference "};
    static struct kernel_choice contenders = {.left_out =
                                                  " reference pg-model-15 binary-branchless csn limit-copy "};

    draft.bench.kernels = choose_kernels(list, draft.settings.lookups_per_snapshot > 0 ? &contenders : &all);
    case_add(list, draft);
}

static void add_headline(const struct case_list *list, const char *name, uint32_t running, uint32_t window,
                         bool single)
{
    struct case_draft draft = draft_lookups(running, window, single, DEPTH_QUICK);

    draft_name(&draft, "%s", name);
    draft.bench.info.headline = true;
    draft.bench.threads = window == 1024 && !single ? THREADS_SWEEP_KEY : THREADS_ONE;
    draft.settings.steady = false;
    draft.settings.view_units = HEADLINE_LOOKUPS;
    draft.settings.dataset_count = draft.settings.view_count = 4;
    case_add(list, draft);
}

static void add_running_sweep(const struct case_list *list, bool single)
{
    static const struct point points[] = {
        {0, DEPTH_FULL},       {1, DEPTH_DEFAULT},  {2, DEPTH_FULL},      {4, DEPTH_DEFAULT},
        {8, DEPTH_FULL},       {16, DEPTH_DEFAULT}, {24, DEPTH_FULL},     {32, DEPTH_FULL},
        {64, DEPTH_DEFAULT},   {128, DEPTH_FULL},   {256, DEPTH_DEFAULT}, {512, DEPTH_FULL},
        {1024, DEPTH_DEFAULT}, {2048, DEPTH_FULL},  {4096, DEPTH_FULL},   {8192, DEPTH_FULL},
    };

    for (size_t i = 0; i < COUNT_OF(points); i++) {
        const uint32_t running = points[i].value;
        struct case_draft draft =
            draft_lookups(running, usual_window(running), single, single ? DEPTH_FULL : points[i].depth);

        draft_name(&draft, "running-%u", running);
        draft_sweep(&draft, "xip", RUNNING_AXIS, running);
        add_swept(list, draft);
    }
}

static void add_window_sweep(const struct case_list *list, bool single)
{
    for (uint64_t nominal = 128; nominal <= (uint64_t)WINDOW_MAX + 1; nominal *= 4) {
        const uint32_t window = (uint32_t)min_u64(nominal, WINDOW_MAX);
        const bool landmark = nominal == 1u << 11 || nominal == 1u << 17 || nominal == 1u << 21;
        struct case_draft draft =
            draft_lookups(64, window, single, landmark && !single ? DEPTH_DEFAULT : DEPTH_FULL);

        draft_name(&draft, "window-%s", short_count(nominal).text);
        draft_sweep(&draft, "window", WINDOW_AXIS, window);
        add_swept(list, draft);
    }
}

static void add_stream_sweeps(const struct case_list *list, bool single)
{
    static const uint32_t percents[] = {0, 1, 10, 25, 50, 75, 100};
    const struct case_draft usual = draft_lookups(64, usual_window(64), single, DEPTH_FULL);

    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        struct case_draft inside = usual, hits = usual;

        inside.settings.stream.in_window = hits.settings.stream.hits = PERCENT(percents[i]);
        draft_name(&inside, "in-window-%u", percents[i]);
        draft_input(&inside, "64 running among 1024 XIDs; %u%% of lookups in that window", percents[i]);
        draft_sweep(&inside, "in-window", "lookups in the window (%)", percents[i]);
        add_swept(list, inside);
        draft_name(&hits, "hits-%u", percents[i]);
        draft_input(&hits, "64 running among 1024 XIDs; %u%% of lookups find a running one", percents[i]);
        draft_sweep(&hits, "hits", "lookups that hit (%)", percents[i]);
        add_swept(list, hits);
    }
    for (uint32_t length = 1; length <= 256; length *= 4) {
        struct case_draft draft = usual;

        draft.settings.stream.run_length = length;
        draft_name(&draft, "repeats-%u", length);
        draft_input(&draft, "64 running among 1024 XIDs; each is looked up about %u times in a row", length);
        draft_sweep(&draft, "repeats", "lookups of an XID in a row", length);
        add_swept(list, draft);
    }
}

static void add_lookups_sweep(const struct case_list *list)
{
    static const struct point points[] = {{0, DEPTH_FULL},     {4, DEPTH_DEFAULT}, {16, DEPTH_FULL},
                                          {64, DEPTH_DEFAULT}, {256, DEPTH_FULL},  {1024, DEPTH_DEFAULT},
                                          {8192, DEPTH_FULL}};

    for (size_t i = 0; i < COUNT_OF(points); i++) {
        for (uint32_t lookups = 1; lookups <= 1u << 20; lookups *= 4) {
            const uint32_t running = points[i].value;
            struct case_draft draft = draft_lookups(running, usual_window(running), false,
                                                    lookups <= 1024 ? points[i].depth : DEPTH_FULL);
            struct kernel_case *settings = &draft.settings;

            settings->lookups_per_snapshot = lookups;
            settings->view_units = (uint32_t)max_u64(lookups, min_u64((uint64_t)64 * lookups, SWEEP_LOOKUPS));
            settings->view_count =
                (uint32_t)min_u64(max_u64(2 * HEADLINE_LOOKUPS / settings->view_units, 1), 512);
            settings->dataset_count = (uint32_t)min_u64(settings->view_count, settings->dataset_count);
            draft_name(&draft, "running-%u-lookups-%s", running, short_count(lookups).text);
            draft_input(&draft, "%u running among %u XIDs; a new snapshot is prepared for every %u lookups",
                        running, usual_window(running), lookups);
            draft_sweep(&draft, "lookups", RUNNING_AXIS, running);
            strcpy(draft.bench.info.sweep.y_name, "lookups per snapshot");
            draft.bench.info.sweep.y = lookups;
            add_swept(list, draft);
        }
    }
}

/* The model's buffers hold 2,048 XIDs each: past that, an overflowed snapshot's lookups read a file. */
static void add_subtrans_sweep(const struct case_list *list, bool overflowed)
{
    static struct kernel_choice few = {
        .left_out = " reference pg-model-15 binary binary-branchless binary-blocked hash "
                    "cuckoo csn limit-copy "};
    const char *const name = overflowed ? "subtrans-overflow" : "subtrans-listed";

    for (uint32_t window = 1u << 11; window <= 1u << 22; window *= 2) {
        struct case_draft draft =
            draft_lookups(64, window, false, log2_ceil(window) % 2 == 1 ? DEPTH_DEFAULT : DEPTH_FULL);

        draft.bench.workload.overflowed = overflowed;
        draft.bench.kernels = choose_kernels(list, &few);
        draft.settings.dataset_count = 1;
        draft_name(&draft, "%s-%s", name, short_count(window).text);
        draft_input(&draft, "64 running among %u XIDs, %s; the model has %u pg_subtrans buffers", window,
                    overflowed ? "overflowed" : "not overflowed", list->options->slru_buffers);
        draft_sweep(&draft, name, WINDOW_AXIS, window);
        case_add(list, draft);
    }
}

void list_snapshot_cases(const struct case_list *list)
{
    if (list->options->source != NULL) {
        struct case_draft draft = draft_source(list->options->source, DATA_SNAPSHOT_LOOKUPS);

        add_swept(list, draft);
        draft.settings.single = true;
        add_swept(list, draft);
        return;
    }
    add_headline(list, "xip-64", 64, 1024, false);
    add_headline(list, "xip-64-wide", 64, 4096, false);
    add_headline(list, "xip-1024", 1024, 16384, false);
    add_headline(list, "xip-64", 64, 1024, true);
    for (int single = 0; single <= 1; single++) {
        add_running_sweep(list, single);
        add_window_sweep(list, single);
        add_stream_sweeps(list, single);
    }
    add_lookups_sweep(list);
    add_subtrans_sweep(list, false);
    add_subtrans_sweep(list, true);
}
