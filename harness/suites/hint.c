/* The hint suite: what do a tuple's hint bits say, and what does it cost when they say nothing? */
#include "hint/kernel.h"
#include "page/host.h"
#include "suites/kernel_suite.h"

static struct kernel_id kernel_at(size_t index)
{
    return index < hint_kernel_count ? hint_kernels[index]->id : (struct kernel_id){0};
}

static const struct scan_setup *setup(const struct task *task)
{
    return task->input->settings.settles_hints ? hint_kernels[task->kernel]->settler->setup : &scan_plain;
}

DEFINE_SCAN_PREPARATION(setup)

static size_t test_pages(const struct hint_kernel *kernel, struct task *task)
{
    uint16_t lines[PAGE_LINES_ROOM];
    size_t count = 0;

    for (size_t i = 0; i < task->units && task->fault.kind == FAULT_NONE; i++) {
        count = kernel->test_page(task_page(task, i), task->answers);
        if (task->input->settings.settles_hints && memchr(task->answers, HINT_UNSETTLED, count) != NULL)
            page_scan(kernel->settler, &task->scan, task_page(task, i), NULL, lines, &task->fault);
    }
    return count;
}

static size_t run(struct task *task)
{
    const struct hint_kernel *kernel = hint_kernels[task->kernel];

    if (task->input->settings.data == DATA_PAGES)
        return test_pages(kernel, task);
    for (size_t i = 0; i < task->units; i += BATCH_UNITS)
        kernel->test_packed((uint16_t *)task->data + i, min_u64(task->units - i, BATCH_UNITS),
                            (uint8_t *)task->answers + i);
    return task->units;
}

static void add_scan(const struct case_list *list, const char *name, uint32_t hinted)
{
    struct case_draft draft = draft_pages(oltp_workload(hinted), HEADLINE_PAGES);

    draft.settings.settles_hints = true;
    draft_name(&draft, "%s-scan", name);
    draft_input(&draft, "the %s scan of 64 oltp pages: test the hints, then set any that are missing", name);
    case_add(list, draft);
}

static void add_sweep(const struct case_list *list, const char *name, enum case_data data)
{
    static struct kernel_choice choice = {.left_out = " reference "};
    static const uint32_t percents[] = {0, 1, 10, 25, 50, 75, 90, 100};

    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        struct case_draft draft = draft_pages(oltp_workload(PERCENT(100 - percents[i])), HEADLINE_PAGES);

        if (data == DATA_INFOMASKS) {
            draft.bench.workload.pages = HEADLINE_PAGES;
            draft.settings = (struct kernel_case){.data = data, .dataset_count = 16};
        }
        draft.bench.depth = percents[i] == 50        ? DEPTH_QUICK
                            : percents[i] % 100 == 0 ? DEPTH_DEFAULT
                                                     : DEPTH_FULL;
        if (percents[i] != 50)
            draft.bench.kernels = choose_kernels(list, &choice);
        draft_name(&draft, "%s-unhinted-%u", name, percents[i]);
        draft_input(&draft, "the hint test alone on 64 oltp pages' %s, %u%% unhinted",
                    data == DATA_PAGES ? "headers in place" : "infomasks in an array", percents[i]);
        draft_sweep(&draft, name, "unhinted rows (%)", percents[i]);
        case_add(list, draft);
    }
}

static void add_source(const struct case_list *list, const char *name, enum case_data data)
{
    struct case_draft draft = draft_source(list->options->source, data);

    draft_name(&draft, "%s-%s", list->options->source->name, name);
    case_add(list, draft);
}

static void list_cases(const struct suite_options *options, case_sink_fn *add, void *sink)
{
    const struct case_list list = {&hint_suite, options, add, sink};

    if (options->source != NULL) {
        add_source(&list, "in-place", DATA_PAGES);
        add_source(&list, "packed", DATA_INFOMASKS);
        return;
    }
    add_scan(&list, "first", 0);
    add_scan(&list, "second", SHARE_ALL);
    add_sweep(&list, "in-place", DATA_PAGES);
    add_sweep(&list, "packed", DATA_INFOMASKS);
}

const struct kernel_family hint_family = {
    .kernel = kernel_at, .bytes = bytes, .prepare = prepare, .run = run};

DEFINE_KERNEL_SUITE(hint);
