#include "scene.h"

#include "base/random.h"
#include "mvcc/xid.h"
#include "storage.h"

struct vacuum_cutoffs scene_vacuum_cutoffs(const struct scene *scene)
{
    const uint32_t horizon = xid_is_normal(scene->horizon) ? scene->horizon : scene->snapshot.xmin;
    const uint32_t now = xid_is_normal(scene->next_xid) ? scene->next_xid : scene->snapshot.xmax;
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

uint64_t scene_fingerprint(const struct scene *scene)
{
    const struct snapshot *snapshot = &scene->snapshot;
    const uint32_t fields[] = {snapshot->xmin,        snapshot->xmax,     snapshot->overflowed,
                               snapshot->in_recovery, scene->first_block, scene->logs.clog.first_xid,
                               scene->horizon,        scene->next_xid};
    uint64_t sum = fingerprint(0, fields, sizeof fields);

    sum = fingerprint(sum, snapshot->xip, snapshot->xip_count * sizeof *snapshot->xip);
    sum = fingerprint(sum, snapshot->subxip, snapshot->subxip_count * sizeof *snapshot->subxip);
    sum = fold_clog(sum, &scene->logs.clog);
    /* Otherwise it is a window's worth of zeros that lookups never read. */
    if (snapshot->overflowed)
        sum = fold_slru(sum, &scene->logs.subtrans);
    sum = fold_slru(sum, &scene->logs.multis.offsets);
    sum = fold_slru(sum, &scene->logs.multis.members);
    return scene->pages == NULL ? sum : fingerprint(sum, scene->pages, scene->page_count * PAGE_BYTES);
}

bool scene_copy_snapshot(struct scene *scene, const struct snapshot *snapshot, struct error *err)
{
    uint32_t *xids =
        scene_allocate(scene, (snapshot->xip_count + snapshot->subxip_count) * sizeof *xids, err);

    if (xids == NULL)
        return false;
    for (size_t i = 0; i < snapshot->xip_count; i++)
        xids[i] = snapshot->xip[i];
    for (size_t i = 0; i < snapshot->subxip_count; i++)
        xids[snapshot->xip_count + i] = snapshot->subxip[i];
    scene->snapshot = *snapshot;
    scene->snapshot.xip = xids;
    scene->snapshot.subxip = xids + snapshot->xip_count;
    return true;
}

void scene_free(struct scene *scene)
{
    scene_release_storage(scene);
    *scene = (struct scene){0};
}
