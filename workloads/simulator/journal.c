#include "workloads/simulator/journal.h"

#include "mvcc/xid.h"
#include "workloads/storage.h"

#define RING_SEGMENTS (1u << 16) /* of pg_subtrans; the multixacts stop short of as many */
#define SUBTRANS_XIDS_PER_SEGMENT (SUBTRANS_XIDS_PER_PAGE * SLRU_PAGES_PER_SEGMENT)
#define MEMBERS_PER_MULTI 2u
#define DRAWN_BYTES (4 * SLRU_PAGE_BYTES)
#define COPIED_BYTES 256u

/* Draws the first pages XID by XID, and pieces the rest together from random places in those. */
static void fill_clog(uint8_t *bits, size_t bytes, uint32_t aborted, struct rng *rng)
{
    const size_t drawn = min_u64(bytes, DRAWN_BYTES);

    memset(bits, XACT_COMMITTED * 0x55, aborted == 0 ? bytes : drawn);
    if (aborted == 0)
        return;
    for (uint32_t index = 0; index < drawn * 4; index++)
        if (rng_chance(rng, aborted))
            clog_record(bits, 0, index, XACT_ABORTED);
    for (size_t at = drawn; at < bytes; at += COPIED_BYTES)
        memcpy(bits + at, bits + rng_below(rng, DRAWN_BYTES - COPIED_BYTES), COPIED_BYTES);
}

static bool reserve_log(struct flat_log *log, struct dataset *dataset, uint64_t page_count, bool is_read,
                        struct error *err)
{
    log->pages = (is_read ? dataset_allocate : dataset_reserve)(dataset, page_count * SLRU_PAGE_BYTES, err);
    log->segments = dataset_reserve(dataset, RING_SEGMENTS * sizeof *log->segments, err);
    return log->pages != NULL && log->segments != NULL;
}

static struct slru publish(const struct flat_log *log, uint32_t first_segment, uint32_t page_count)
{
    struct slru slru = {.segments = log->segments};

    for (uint32_t page = 0; page < page_count; page += SLRU_PAGES_PER_SEGMENT) {
        const uint32_t number = (first_segment + page / SLRU_PAGES_PER_SEGMENT) % RING_SEGMENTS;

        log->segments[number] =
            (struct slru_segment){log->pages + (size_t)page * SLRU_PAGE_BYTES,
                                  (uint32_t)min_u64(page_count - page, SLRU_PAGES_PER_SEGMENT)};
        slru.segment_count = (uint32_t)max_u64(slru.segment_count, number + 1);
    }
    return slru;
}

bool journal_open(struct journal *journal, struct dataset *dataset, const struct workload *workload,
                  const struct plan *plan, struct rng *rng, struct error *err)
{
    const uint32_t skipped = workload->first_xid % CLOG_XIDS_PER_PAGE;
    const uint64_t clog_pages = (skipped + plan->clog_xids) / CLOG_XIDS_PER_PAGE + 1;
    const uint64_t subtrans_pages = plan->subtrans_xids / SUBTRANS_XIDS_PER_PAGE + SLRU_PAGES_PER_SEGMENT + 2;

    *journal = (struct journal){.logs = &dataset->logs,
                                .clog = dataset_allocate(dataset, clog_pages * SLRU_PAGE_BYTES, err)};
    if (journal->clog == NULL ||
        (plan->subtrans_xids > 0 &&
         !reserve_log(&journal->subtrans, dataset, subtrans_pages, workload->overflowed, err)) ||
        !reserve_log(&journal->offsets, dataset, plan->multixacts / MULTI_OFFSETS_PER_PAGE + 2, true, err) ||
        !reserve_log(&journal->members, dataset,
                     plan->multixacts * MEMBERS_PER_MULTI / MULTI_MEMBERS_PER_PAGE + 2, true, err))
        return false;
    fill_clog(journal->clog, clog_pages * SLRU_PAGE_BYTES, workload->aborted, rng);
    dataset->logs = (struct xact_logs){
        .complete = true,
        .clog = {.bits = journal->clog,
                 .first_xid = workload->first_xid - skipped,
                 .page_count = (uint32_t)clog_pages},
        .multis = {.next_id = MULTI_FIRST_ID, .next_offset = 1},
    };
    return true;
}

void journal_start_subtrans(struct journal *journal, uint32_t xmin)
{
    journal->subtrans_first = xmin - xmin % SUBTRANS_XIDS_PER_SEGMENT;
}

void journal_set_parent(struct journal *journal, uint32_t xid, uint32_t parent)
{
    if (journal->subtrans.pages != NULL)
        store_u32(journal->subtrans.pages + (size_t)(xid - journal->subtrans_first) * 4, parent);
}

static void add_member(struct journal *journal, struct multi_member member)
{
    const struct member_position at = multi_member_locate(journal->logs->multis.next_offset++);
    uint8_t *page = journal->members.pages + (size_t)at.page * SLRU_PAGE_BYTES;

    page[at.status_byte] = (uint8_t)member.status;
    store_u32(page + at.xid_byte, member.xid);
}

uint32_t journal_add_multi(struct journal *journal, uint32_t locker, struct multi_member other)
{
    struct multixacts *multis = &journal->logs->multis;
    uint8_t *entry = journal->offsets.pages + (size_t)multis->next_id * 4;

    store_u32(entry, multis->next_offset);
    add_member(journal, (struct multi_member){locker, MEMBER_KEY_SHARE});
    add_member(journal, other);
    store_u32(entry + 4, multis->next_offset);
    return multis->next_id++;
}

static void close_clog(struct journal *journal, uint32_t next_xid)
{
    struct clog *clog = &journal->logs->clog;
    const uint32_t used = next_xid - clog->first_xid;

    if (!clog_spans(clog, next_xid))
        return;
    clog->page_count = used / CLOG_XIDS_PER_PAGE + 1;
    journal->clog[used / 4] &= (uint8_t)((1u << used % 4 * 2) - 1);
    memset(journal->clog + used / 4 + 1, 0, SLRU_PAGE_BYTES - 1 - used / 4 % SLRU_PAGE_BYTES);
}

void journal_close(struct journal *journal, uint32_t next_xid)
{
    struct multixacts *multis = &journal->logs->multis;

    close_clog(journal, next_xid);
    if (journal->subtrans.pages != NULL)
        journal->logs->subtrans =
            publish(&journal->subtrans, journal->subtrans_first / SUBTRANS_XIDS_PER_SEGMENT,
                    (next_xid - journal->subtrans_first) / SUBTRANS_XIDS_PER_PAGE + 1);
    if (multis->next_id != MULTI_FIRST_ID) {
        multis->offsets = publish(&journal->offsets, 0, multis->next_id / MULTI_OFFSETS_PER_PAGE + 1);
        multis->members = publish(&journal->members, 0, multis->next_offset / MULTI_MEMBERS_PER_PAGE + 1);
    }
}
