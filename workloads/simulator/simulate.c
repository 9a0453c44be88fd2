#include "workloads/simulator/fixed_table.h"
#include "workloads/simulator/maintenance.h"
#include "workloads/simulator/traffic.h"

bool workload_simulate_recorded(struct dataset *dataset, const struct workload *workload, uint64_t seed,
                                bool *visible, struct error *err)
{
    *dataset = (struct dataset){0};
    if (!workload_check(workload, err))
        return false;
    const struct sizes sizes = sizes_of(workload);
    struct rng rng = {mix_bits(seed)};
    struct log_writer log_writer;
    struct transactions transactions;

    if (visible != NULL)
        memset(visible, 0, (size_t)workload->pages * PAGE_LINES_MAX);
    if (!log_writer_open(&log_writer, dataset, workload, &sizes, &rng, err) ||
        !transactions_open(&transactions, dataset, workload, &sizes, &log_writer, &rng, err) ||
        !(workload_has_traffic(workload) ? traffic_write : fixed_table_write)(dataset, &sizes, &transactions,
                                                                              visible, err)) {
        dataset_free(dataset);
        return false;
    }
    maintenance_after_snapshot(dataset, workload, &rng);
    return true;
}

bool workload_simulate(struct dataset *dataset, const struct workload *workload, uint64_t seed,
                       struct error *err)
{
    return workload_simulate_recorded(dataset, workload, seed, NULL, err);
}
