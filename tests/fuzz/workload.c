/* A workload file, through the simulator to the kernels. */
#include "agree.h"
#include "fuzz.h"
#include "workload_file.h"

/* Larger workloads are only parsed: playing them would leave time for few inputs. */
#define PLAYED_PAGES_MAX 8u
#define PLAYED_XIDS_MAX 20000u

static bool is_small(const struct workload *workload)
{
    return workload->pages <= PLAYED_PAGES_MAX &&
           (uint64_t)workload->history + workload->window + workload->running <= PLAYED_XIDS_MAX;
}

static void check_scene(const struct scene *scene)
{
    const struct reader reader = scene_reader(scene);
    struct error err;

    agree_on_lookups(&scene->snapshot, &scene->logs);
    for (size_t i = 0; i < scene->page_count; i++) {
        const uint8_t *page = scene->pages + i * PAGE_BYTES;

        require(page_check(page, &err), "the simulator's page %zu: %s", i, err.message);
        require(agree_on_page(&reader, scene_vacuum_cutoffs(scene), page, scene->page_count * PAGE_LINES_MAX),
                "the simulator's logs do not cover its page %zu", i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct workload workload;
    struct scene scene = {0};
    struct error err = {0};

    if (!workload_parse(&workload, (const char *)data, size, &err)) {
        require_refusal(&err);
        return 0;
    }
    require(workload_bytes(&workload) / PAGE_BYTES >= workload.pages, "the memory estimate omits pages");
    if (!is_small(&workload))
        return 0;
    if (workload_play(&scene, &workload, size, &err))
        check_scene(&scene);
    else
        require_refusal(&err);
    scene_free(&scene);
    return 0;
}
