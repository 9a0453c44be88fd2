#include "suites/kernel_input.h"

#include <stdlib.h>

static bool out_of_memory(struct error *err)
{
    return error_out_of_memory(err);
}

static bool make_datasets(struct kernel_input *input, const struct bench_case *bench,
                          const struct suite_options *options, struct error *err)
{
    input->datasets = calloc(input->settings.dataset_count, sizeof *input->datasets);
    input->owns_datasets = true;
    if (input->datasets == NULL)
        return out_of_memory(err);
    while (input->dataset_count < input->settings.dataset_count) {
        const uint64_t seed = mix_bits(options->seed) + input->dataset_count;
        struct dataset *dataset = &input->datasets[input->dataset_count++];

        if (options->source != NULL ? !source_load(dataset, options->source, seed, err)
                                    : !workload_play(dataset, &bench->workload, seed, err))
            return false;
    }
    return true;
}

static bool move_clog_to_huge_pages(struct kernel_input *input, struct error *err)
{
    struct clog *clog = &input->datasets[0].logs.clog;
    const size_t bytes = (size_t)clog->page_count * SLRU_PAGE_BYTES;

    if (!region_map(&input->clog_copy, bytes, PAGES_HUGE, err))
        return false;
    clog->bits = memcpy(input->clog_copy.data, clog->bits, bytes);
    input->lacks_huge_pages = !input->clog_copy.huge;
    return true;
}

static uint64_t count_tuples(const uint8_t *page, size_t page_count)
{
    uint64_t tuples = 0;

    for (; page_count-- > 0; page += PAGE_BYTES)
        for (unsigned line = 1; line <= page_line_count(page); line++)
            tuples += page_tuple(page, line) != NULL;
    return tuples;
}

static void add_view(struct kernel_input *input, struct view view)
{
    if (view.items > 0)
        input->views[input->view_count++] = view;
}

static bool cut_pages(struct kernel_input *input, struct error *err)
{
    const size_t step = input->settings.view_units > 0 ? input->settings.view_units : SIZE_MAX / 2;
    size_t room = 1;

    for (size_t i = 0; i < input->dataset_count; i++)
        room += input->datasets[i].page_count / step + 1;
    input->unit_bytes = PAGE_BYTES;
    input->views = calloc(room, sizeof *input->views);
    if (input->views == NULL)
        return out_of_memory(err);
    for (size_t i = 0; i < input->dataset_count; i++) {
        const struct dataset *dataset = &input->datasets[i];

        for (size_t first = 0; first < dataset->page_count; first += step) {
            const uint8_t *pages = dataset->pages + first * PAGE_BYTES;
            const size_t count = min_u64(step, dataset->page_count - first);

            add_view(input, (struct view){i, pages, count, count_tuples(pages, count)});
        }
    }
    return true;
}

static bool allocate_streams(struct kernel_input *input, size_t view_count, size_t units, struct error *err)
{
    input->unit_bytes = input->settings.data == DATA_INFOMASKS ? sizeof(uint16_t) : sizeof(uint32_t);
    input->views = calloc(view_count + 1, sizeof *input->views);
    input->streams = malloc((units + 1) * input->unit_bytes);
    return (input->views != NULL && input->streams != NULL) || out_of_memory(err);
}

/* Where preparation is timed, a view moves on to the next dataset's snapshot after each one's lookups. */
static bool draw_xids(struct kernel_input *input, uint32_t history, uint64_t seed, struct error *err)
{
    const struct kernel_case *settings = &input->settings;
    const size_t units = settings->view_units;
    const size_t step = settings->lookups_per_snapshot > 0 ? settings->lookups_per_snapshot : units;
    struct rng rng = {seed};

    if (!allocate_streams(input, settings->view_count, units * settings->view_count, err))
        return false;
    for (size_t view = 0; view < settings->view_count; view++) {
        uint32_t *xids = (uint32_t *)input->streams + view * units;

        for (size_t first = 0, dataset = view; first < units; first += step, dataset++)
            stream_draw(xids + first, step, &settings->stream,
                        &input->datasets[dataset % input->dataset_count].snapshot, history, &rng);
        add_view(input, (struct view){view % input->dataset_count, (uint8_t *)xids, units, units});
    }
    return true;
}

static bool extract_streams(struct kernel_input *input, struct error *err)
{
    size_t pages = 0;

    for (size_t i = 0; i < input->dataset_count; i++)
        pages += input->datasets[i].page_count;
    if (!allocate_streams(input, input->dataset_count, pages * STREAM_PER_PAGE_MAX, err))
        return false;

    void *end = input->streams;

    for (size_t i = 0; i < input->dataset_count; i++) {
        const struct dataset *dataset = &input->datasets[i];
        const size_t count = input->settings.data == DATA_INFOMASKS ? stream_infomasks(end, dataset)
                             : input->settings.data == DATA_CLOG_READS
                                 ? stream_clog_reads(end, dataset)
                                 : stream_snapshot_lookups(end, dataset);

        add_view(input, (struct view){i, end, count, count});
        end = (uint8_t *)end + count * input->unit_bytes;
    }
    return true;
}

static uint64_t hash_input(const struct kernel_input *input, const struct suite_options *options)
{
    uint64_t hash = mix_bits(input->view_count) + options->slru_buffers;

    for (size_t i = 0; i < input->dataset_count; i++)
        hash = mix_bits(hash) + dataset_fingerprint(&input->datasets[i]);
    for (size_t i = 0; i < input->view_count && input->streams != NULL; i++)
        hash = fingerprint(hash, input->views[i].data, input->views[i].units * input->unit_bytes);
    return hash;
}

bool kernel_input_open(struct kernel_input *input, const struct bench_case *bench,
                       const struct suite_options *options, struct dataset *datasets, size_t dataset_count,
                       struct error *err)
{
    *input = (struct kernel_input){
        .settings = kernel_case_of(bench), .datasets = datasets, .dataset_count = dataset_count};
    if (datasets == NULL && !make_datasets(input, bench, options, err))
        return false;
    if (input->settings.huge_pages && !move_clog_to_huge_pages(input, err))
        return false;
    if (!(input->settings.data == DATA_PAGES ? cut_pages(input, err)
          : input->settings.data == DATA_DRAWN_XIDS
              ? draw_xids(input, bench->workload.history, options->seed, err)
              : extract_streams(input, err)))
        return false;
    input->hash = hash_input(input, options);
    return true;
}

void kernel_input_close(struct kernel_input *input)
{
    if (input->owns_datasets) {
        for (size_t i = 0; i < input->dataset_count; i++)
            dataset_free(&input->datasets[i]);
        free(input->datasets);
    }
    region_unmap(&input->clog_copy);
    free(input->streams);
    free(input->views);
}
