#include "suites/kernel_input.h"

#include <stdlib.h>

static bool out_of_memory(struct error *err)
{
    return error_set(err, ERROR_FAILED, "out of memory for a case's input");
}

static bool make_scenes(struct kernel_input *input, const struct bench_case *bench,
                        const struct suite_options *options, struct error *err)
{
    input->scenes = calloc(input->settings.scene_count, sizeof *input->scenes);
    input->owns_scenes = true;
    if (input->scenes == NULL)
        return out_of_memory(err);
    while (input->scene_count < input->settings.scene_count) {
        const uint64_t seed = mix_bits(options->seed) + input->scene_count;
        struct scene *scene = &input->scenes[input->scene_count++];

        if (options->source != NULL ? !source_load(scene, options->source, seed, err)
                                    : !workload_play(scene, &bench->workload, seed, err))
            return false;
    }
    return true;
}

static bool move_clog_to_huge_pages(struct kernel_input *input, struct error *err)
{
    struct clog *clog = &input->scenes[0].logs.clog;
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

    for (size_t i = 0; i < input->scene_count; i++)
        room += input->scenes[i].page_count / step + 1;
    input->unit_bytes = PAGE_BYTES;
    input->views = calloc(room, sizeof *input->views);
    if (input->views == NULL)
        return out_of_memory(err);
    for (size_t i = 0; i < input->scene_count; i++) {
        const struct scene *scene = &input->scenes[i];

        for (size_t first = 0; first < scene->page_count; first += step) {
            const uint8_t *pages = scene->pages + first * PAGE_BYTES;
            const size_t count = min_u64(step, scene->page_count - first);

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

/* Where preparation is timed, a view moves on to the next scene's snapshot after each one's lookups. */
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

        for (size_t first = 0, scene = view; first < units; first += step, scene++)
            stream_draw(xids + first, step, &settings->stream,
                        &input->scenes[scene % input->scene_count].snapshot, history, &rng);
        add_view(input, (struct view){view % input->scene_count, (uint8_t *)xids, units, units});
    }
    return true;
}

static bool extract_streams(struct kernel_input *input, struct error *err)
{
    size_t pages = 0;

    for (size_t i = 0; i < input->scene_count; i++)
        pages += input->scenes[i].page_count;
    if (!allocate_streams(input, input->scene_count, pages * STREAM_PER_PAGE_MAX, err))
        return false;

    void *end = input->streams;

    for (size_t i = 0; i < input->scene_count; i++) {
        const struct scene *scene = &input->scenes[i];
        const size_t count = input->settings.data == DATA_INFOMASKS    ? stream_infomasks(end, scene)
                             : input->settings.data == DATA_CLOG_READS ? stream_clog_reads(end, scene)
                                                                       : stream_snapshot_lookups(end, scene);

        add_view(input, (struct view){i, end, count, count});
        end = (uint8_t *)end + count * input->unit_bytes;
    }
    return true;
}

static uint64_t hash_input(const struct kernel_input *input, const struct suite_options *options)
{
    uint64_t hash = mix_bits(input->view_count) + options->slru_buffers;

    for (size_t i = 0; i < input->scene_count; i++)
        hash = mix_bits(hash) + scene_fingerprint(&input->scenes[i]);
    for (size_t i = 0; i < input->view_count && input->streams != NULL; i++)
        hash = fingerprint(hash, input->views[i].data, input->views[i].units * input->unit_bytes);
    return hash;
}

bool kernel_input_open(struct kernel_input *input, const struct bench_case *bench,
                       const struct suite_options *options, struct scene *scenes, size_t scene_count,
                       struct error *err)
{
    *input = (struct kernel_input){
        .settings = kernel_case_of(bench), .scenes = scenes, .scene_count = scene_count};
    if (scenes == NULL && !make_scenes(input, bench, options, err))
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
    if (input->owns_scenes) {
        for (size_t i = 0; i < input->scene_count; i++)
            scene_free(&input->scenes[i]);
        free(input->scenes);
    }
    region_unmap(&input->clog_copy);
    free(input->streams);
    free(input->views);
}
