#include "snapshot/parts.h"

#include "base/bytes.h"
#include "mvcc/subtrans.h"

size_t needs_no_memory(const struct snapshot_request *request)
{
    (void)request;
    return 0;
}

uint8_t climb_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    if (xid - prepared->xmin >= prepared->window || !xid_is_normal(xid))
        return after_window(prepared, xid);

    struct fault fault = {0};
    const uint32_t topmost = subtrans_topmost(prepared->subtrans, xid, prepared->xmin, &fault);

    return fault.kind != FAULT_NONE ? ANSWER_FAULT : prepared->lookup_topmost(prepared, topmost);
}

/* Most XIDs have no parent. Finding the rest with no branch on the entry lets the cache misses overlap. */
void climb(const struct prepared_snapshot *prepared, const uint32_t *xids, size_t count, uint8_t *running)
{
    const struct slru subtrans = *prepared->subtrans;
    const uint32_t xmin = prepared->xmin, window = prepared->window;

    prepared->lookup_parentless(prepared, xids, count, running);
    for (size_t first = 0; first < count; first += STAGE_XIDS) {
        uint16_t children[STAGE_XIDS];
        size_t found = 0;

        for (size_t i = 0; i < min_u64(count - first, STAGE_XIDS); i++) {
            const uint32_t offset = xids[first + i] - xmin, xid = xmin + (offset < window ? offset : 0);
            const uint8_t *page = slru_page(&subtrans, xid / SUBTRANS_XIDS_PER_PAGE);

            children[found] = (uint16_t)i;
            found +=
                (offset < window) &
                (page == NULL || load_u32(page + (size_t)(xid % SUBTRANS_XIDS_PER_PAGE) * 4) != XID_INVALID);
        }
        for (size_t n = 0; n < found; n++)
            running[first + children[n]] = climb_one(prepared, xids[first + children[n]]);
    }
}

void climb_before_lookups(struct prepared_snapshot *prepared)
{
    prepared->lookup_topmost = prepared->lookup_one;
    prepared->lookup_parentless = prepared->lookup;
    prepared->lookup = climb;
    prepared->lookup_one = climb_one;
}
