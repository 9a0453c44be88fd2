/* What readers and vacuum do to pages: hints, pruning and freezing. They decide by the plain rules. */
#pragma once

#include "workloads/simulator/sizes.h"

struct maintenance {
    struct reader reader; /* first, because the rules hand it back as their context */
    const struct workload *workload;
    uint32_t first_open; /* this XID and later ones have not ended yet, whatever clog will say of them */
    uint32_t horizon;
};

bool maintenance_sees_running(const struct maintenance *maintenance, uint32_t xid);

/* The bytes of a page that inserts leave free for updates. */
static inline unsigned fillfactor_reserve(const struct workload *workload)
{
    return (unsigned)share_of(PAGE_BYTES, SHARE_ALL - workload->fillfactor);
}

/* Records in the page that pruning will find work once the horizon has passed xid. */
void page_note_deleter(uint8_t *page, uint32_t xid);

/* Prunes the page if a query that read it would: if it is nearly full and may have dead tuples. */
void maintenance_read_page(const struct maintenance *maintenance, uint8_t *page);

void maintenance_vacuum_page(const struct maintenance *maintenance, uint8_t *page, bool freezes);

/* Vacuums and reads the shares of the table that the workload asks for. */
void maintenance_after_snapshot(struct dataset *dataset, const struct workload *workload, struct rng *rng);
