#include "suites/kernel_case.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Views of a case add up to about this many pages: some 190,000 rows, too many for a predictor to learn. */
#define VARIETY_PAGES 1024u
#define DATASETS_MAX 16u

_Static_assert(sizeof(struct kernel_case) <= sizeof((struct bench_case *)0)->settings, "settings must fit");

struct kernel_case kernel_case_of(const struct bench_case *bench)
{
    struct kernel_case settings;

    memcpy(&settings, bench->settings, sizeof settings);
    return settings;
}

void draft_name(struct case_draft *draft, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(draft->bench.info.name, sizeof draft->bench.info.name, format, arguments);
    va_end(arguments);
}

void draft_input(struct case_draft *draft, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(draft->bench.info.input, sizeof draft->bench.info.input, format, arguments);
    va_end(arguments);
}

void draft_sweep(struct case_draft *draft, const char *name, const char *x_name, double x)
{
    struct sweep_point *point = &draft->bench.info.sweep;

    snprintf(point->name, sizeof point->name, "%s%s", name, draft->settings.single ? "-single" : "");
    snprintf(point->x_name, sizeof point->x_name, "%s", x_name);
    point->x = x;
}

static uint32_t datasets_for(uint64_t pages)
{
    return (uint32_t)min_u64(max_u64(VARIETY_PAGES / max_u64(pages, 1), 1), DATASETS_MAX);
}

struct case_draft draft_pages(struct workload workload, uint32_t pages)
{
    /* Where no window ties the rows to a snapshot, views are cut from one table, and so share one clog. */
    const bool cut = workload.running == 0;

    workload.pages = cut ? (uint32_t)round_up(VARIETY_PAGES, pages) : pages;
    return (struct case_draft){
        .bench = {.workload = workload},
        .settings = {.data = DATA_PAGES, .dataset_count = cut ? 1 : datasets_for(pages), .view_units = pages},
    };
}

struct case_draft draft_source(const struct source *source, enum case_data data)
{
    struct case_draft draft = {
        .settings = {.data = data,
                     .dataset_count = source->is_capture ? 1 : datasets_for(source->page_count)}};

    draft_name(&draft, "%s", source->name);
    draft_input(&draft, "the %" PRIu64 " pages of %s %s%s", source->page_count,
                source->is_capture ? "capture" : "workload", source->name,
                source->page_count * draft.settings.dataset_count < VARIETY_PAGES / 4
                    ? "; so few that a branch predictor may learn them"
                    : "");
    return draft;
}

void case_add(const struct case_list *list, struct case_draft draft)
{
    const struct source *source = list->options->source;
    const struct kernel_case *settings = &draft.settings;
    struct bench_case *bench = &draft.bench;
    const uint64_t pages = source != NULL ? source->page_count : bench->workload.pages;
    const uint64_t dataset_bytes = source != NULL ? source->bytes : workload_bytes(&bench->workload);
    const uint64_t stream_bytes =
        settings->data == DATA_PAGES ? 0
        : settings->data == DATA_DRAWN_XIDS
            ? (uint64_t)settings->view_units * settings->view_count * sizeof(uint32_t)
            : pages * settings->dataset_count * STREAM_PER_PAGE_MAX * sizeof(uint32_t);
    const uint64_t model_bytes = (uint64_t)4 * list->options->slru_buffers * SLRU_PAGE_BYTES;

    snprintf(bench->info.suite, sizeof bench->info.suite, "%s", list->suite->name);
    if (settings->single) {
        const struct case_info batched = bench->info;

        draft_name(&draft, "%s-single", batched.name);
        draft_input(&draft, "%s; one call an XID", batched.input);
    }
    bench->bytes += (dataset_bytes + model_bytes) * settings->dataset_count + stream_bytes;
    bench->bytes_per_thread +=
        settings->data == DATA_PAGES
            ? (settings->view_units > 0 ? settings->view_units : pages) * (uint64_t)PAGE_BYTES
            : stream_bytes;
    memcpy(bench->settings, settings, sizeof *settings);
    list->add(list->sink, bench);
}

struct workload oltp_workload(uint32_t hinted)
{
    struct workload workload = workload_defaults();

    workload.rows_per_transaction = 1;
    workload.aborted = PERCENT(5);
    workload.deleted = PERCENT(20);
    workload.hinted = hinted;
    return workload;
}

static bool has_preferred_build(const struct suite *suite, const char *algorithm)
{
    char name[80];

    snprintf(name, sizeof name, "%s-%s", algorithm, isa_name(isa_preferred()));
    for (size_t i = 0; suite->kernel(i).name != NULL; i++)
        if (strcmp(suite->kernel(i).name, name) == 0)
            return true;
    return false;
}

static bool takes_part(const struct suite *suite, struct kernel_id id, const char *left_out)
{
    const size_t suffix = id.isa == ISA_SCALAR ? 0 : strlen(isa_name(id.isa)) + 1;
    char word[80];

    snprintf(word, sizeof word, " %.*s ", (int)(strlen(id.name) - suffix), id.name);
    if (strstr(left_out, word) != NULL)
        return false;
    return id.isa == ISA_SCALAR ? !has_preferred_build(suite, id.name) : id.isa == isa_preferred();
}

const char *choose_kernels(const struct case_list *list, struct kernel_choice *choice)
{
    if (choice->regex[0] != '\0')
        return choice->regex;
    for (size_t i = 0, used = 0; list->suite->kernel(i).name != NULL && used < sizeof choice->regex; i++)
        if (takes_part(list->suite, list->suite->kernel(i), choice->left_out))
            used += (size_t)snprintf(choice->regex + used, sizeof choice->regex - used, "%s^%s$",
                                     used > 0 ? "|" : "", list->suite->kernel(i).name);
    return choice->regex;
}

struct short_count short_count(uint64_t count)
{
    static const char *const suffixes[] = {"", "k", "m", "g"};
    struct short_count result;
    size_t power = 0;

    for (; count >= 1024 && count % 1024 == 0 && power + 1 < COUNT_OF(suffixes); power++)
        count /= 1024;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", count, suffixes[power]);
    return result;
}

static uint64_t cache_size(const struct suite_options *options, size_t level)
{
    static const uint64_t typical[] = {32u << 10, 1u << 20, 32u << 20};

    return options->cache_bytes[level] > 0 ? options->cache_bytes[level] : typical[level];
}

/* The largest power of two that fills at most half of a cache. */
static uint64_t bytes_within(uint64_t cache)
{
    return ((uint64_t)1 << log2_ceil(cache / 2 + 1)) / 2;
}

bool is_cache_landmark(const struct suite_options *options, uint64_t bytes)
{
    return bytes == bytes_within(cache_size(options, 0)) || bytes == bytes_within(cache_size(options, 1)) ||
           bytes == bytes_within(cache_size(options, 2) / 2);
}

uint64_t bytes_beyond_caches(const struct suite_options *options)
{
    return 8 * bytes_within(cache_size(options, 2));
}
