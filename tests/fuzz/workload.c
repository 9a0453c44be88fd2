/* A workload file, through the simulator to the kernels. */
#include "agree.h"
#include "fuzz.h"
#include "workloads/workload_file.h"

/* Larger workloads are only parsed: simulating them would leave time for few inputs. */
#define SIMULATED_PAGES_MAX 8u
#define SIMULATED_XIDS_MAX 20000u
#define TRAFFIC_PER_PAGE_MAX 500u

static bool is_small(const struct workload *workload)
{
    return workload->pages <= SIMULATED_PAGES_MAX &&
           (uint64_t)workload->transactions_per_page * (workload->rows_per_transaction + UINT64_C(1)) <=
               TRAFFIC_PER_PAGE_MAX &&
           (uint64_t)workload->history + workload->window + workload->running <= SIMULATED_XIDS_MAX;
}

static void check_dataset(const struct dataset *dataset)
{
    const struct reader reader = dataset_reader(dataset);
    struct error err;

    agree_on_lookups(&dataset->snapshot, &dataset->logs);
    for (size_t i = 0; i < dataset->page_count; i++) {
        const uint8_t *page = dataset->pages + i * PAGE_BYTES;

        require(page_check(page, &err), "the simulator's page %zu: %s", i, err.message);
        require(agree_on_page(&reader, dataset_vacuum_cutoffs(dataset), page,
                              dataset->page_count * PAGE_LINES_MAX),
                "the simulator's logs do not cover its page %zu", i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct workload workload;
    struct dataset dataset = {0};
    struct error err = {0};

    if (!workload_parse(&workload, (const char *)data, size, &err)) {
        require_refusal(&err);
        return 0;
    }
    require(workload_bytes(&workload) / PAGE_BYTES >= workload.pages, "the memory estimate omits pages");
    if (!is_small(&workload))
        return 0;
    if (workload_simulate(&dataset, &workload, size, &err))
        check_dataset(&dataset);
    else
        require_refusal(&err);
    dataset_free(&dataset);
    return 0;
}
