#include "workloads/dataset.h"

#include "base/random.h"
#include "mvcc/xid.h"
#include "workloads/storage.h"

struct vacuum_cutoffs dataset_vacuum_cutoffs(const struct dataset *dataset)
{
    const uint32_t horizon = xid_is_normal(dataset->horizon) ? dataset->horizon : dataset->snapshot.xmin;
    const uint32_t now = xid_is_normal(dataset->next_xid) ? dataset->next_xid : dataset->snapshot.xmax;
    const uint32_t limit = (uint32_t)max_u64(now - XID_DEFAULT_FREEZE_MIN_AGE, XID_FIRST_NORMAL);

    return (struct vacuum_cutoffs){horizon, xid_precedes(limit, horizon) ? limit : horizon};
}

static uint64_t fold_slru(uint64_t sum, const struct slru *slru)
{
    for (uint32_t i = 0; i < slru->segment_count; i++)
        if (slru->segments[i].page_count > 0)
            sum = fingerprint(sum + i, slru->segments[i].data,
                              (size_t)slru->segments[i].page_count * SLRU_PAGE_BYTES);
    return sum;
}

static uint64_t fold_clog(uint64_t sum, const struct clog *clog)
{
    for (uint32_t page = 0; page < clog->page_count; page++)
        if (clog->has_page == NULL || clog->has_page[page])
            sum = fingerprint(sum + page, clog->bits + (size_t)page * SLRU_PAGE_BYTES, SLRU_PAGE_BYTES);
    return sum;
}

uint64_t dataset_fingerprint(const struct dataset *dataset)
{
    const struct snapshot *snapshot = &dataset->snapshot;
    const uint32_t fields[] = {snapshot->xmin,        snapshot->xmax,       snapshot->overflowed,
                               snapshot->in_recovery, dataset->first_block, dataset->logs.clog.first_xid,
                               dataset->horizon,      dataset->next_xid};
    uint64_t sum = fingerprint(0, fields, sizeof fields);

    sum = fingerprint(sum, snapshot->xip, snapshot->xip_count * sizeof *snapshot->xip);
    sum = fingerprint(sum, snapshot->subxip, snapshot->subxip_count * sizeof *snapshot->subxip);
    sum = fold_clog(sum, &dataset->logs.clog);
    /* Only an overflowed snapshot reads pg_subtrans. */
    if (snapshot->overflowed)
        sum = fold_slru(sum, &dataset->logs.subtrans);
    sum = fold_slru(sum, &dataset->logs.multis.offsets);
    sum = fold_slru(sum, &dataset->logs.multis.members);
    return dataset->pages == NULL ? sum : fingerprint(sum, dataset->pages, dataset->page_count * PAGE_BYTES);
}

bool dataset_copy_snapshot(struct dataset *dataset, const struct snapshot *snapshot, struct error *err)
{
    uint32_t *xids =
        dataset_allocate(dataset, (snapshot->xip_count + snapshot->subxip_count) * sizeof *xids, err);

    if (xids == NULL)
        return false;
    for (size_t i = 0; i < snapshot->xip_count; i++)
        xids[i] = snapshot->xip[i];
    for (size_t i = 0; i < snapshot->subxip_count; i++)
        xids[snapshot->xip_count + i] = snapshot->subxip[i];
    dataset->snapshot = *snapshot;
    dataset->snapshot.xip = xids;
    dataset->snapshot.subxip = xids + snapshot->xip_count;
    return true;
}

void dataset_free(struct dataset *dataset)
{
    dataset_release_storage(dataset);
    *dataset = (struct dataset){0};
}
