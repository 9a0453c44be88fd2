#include "workloads/simulator/log_writer.h"

#include "mvcc/xid.h"
#include "workloads/storage.h"

#define RING_SEGMENTS (1u << 16) /* of pg_subtrans; the multixacts stop short of as many */
#define SUBTRANS_XIDS_PER_SEGMENT (SUBTRANS_XIDS_PER_PAGE * SLRU_PAGES_PER_SEGMENT)
#define DRAWN_BYTES (4 * SLRU_PAGE_BYTES)
#define COPIED_BYTES 256u

/* A draw for each of two billion XIDs would be slow, so later pages copy random parts of the first few. */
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

static bool reserve_log(struct flat_log *log, struct dataset *dataset, uint64_t page_count, bool populate,
                        struct error *err)
{
    log->pages = (populate ? dataset_allocate : dataset_reserve)(dataset, page_count * SLRU_PAGE_BYTES, err);
    log->segments = dataset_reserve(dataset, RING_SEGMENTS * sizeof *log->segments, err);
    return log->pages != NULL && log->segments != NULL;
}

static struct slru as_slru(const struct flat_log *log, uint32_t first_segment, uint32_t page_count)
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

bool log_writer_open(struct log_writer *log_writer, struct dataset *dataset, const struct workload *workload,
                     const struct sizes *sizes, struct rng *rng, struct error *err)
{
    const uint32_t skipped = workload->first_xid % CLOG_XIDS_PER_PAGE;
    const uint64_t clog_pages = (skipped + sizes->clog_xids) / CLOG_XIDS_PER_PAGE + 1;
    const uint64_t subtrans_pages =
        sizes->subtrans_xids / SUBTRANS_XIDS_PER_PAGE + SLRU_PAGES_PER_SEGMENT + 2;
    const uint32_t offset_pages = (uint32_t)(sizes->multixacts / MULTI_OFFSETS_PER_PAGE + 2);
    const uint32_t member_pages = (uint32_t)(sizes->members / MULTI_MEMBERS_PER_PAGE + 2);
    const bool exact = !workload_has_traffic(workload); /* traffic uses a small part of the room */

    *log_writer = (struct log_writer){.logs = &dataset->logs,
                                      .clog = dataset_allocate(dataset, clog_pages * SLRU_PAGE_BYTES, err)};
    if (log_writer->clog == NULL ||
        (sizes->subtrans_xids > 0 &&
         !reserve_log(&log_writer->subtrans, dataset, subtrans_pages, workload->overflowed, err)) ||
        !reserve_log(&log_writer->offsets, dataset, offset_pages, exact, err) ||
        !reserve_log(&log_writer->members, dataset, member_pages, exact, err))
        return false;
    fill_clog(log_writer->clog, clog_pages * SLRU_PAGE_BYTES, workload->aborted, rng);
    dataset->logs = (struct xact_logs){
        .complete = true,
        .current = true,
        .clog = {.bits = log_writer->clog,
                 .first_xid = workload->first_xid - skipped,
                 .page_count = (uint32_t)clog_pages},
        .multis = {.offsets = as_slru(&log_writer->offsets, 0, offset_pages),
                   .members = as_slru(&log_writer->members, 0, member_pages),
                   .next_id = MULTI_FIRST_ID,
                   .next_offset = 1},
    };
    return true;
}

void log_writer_start_subtrans(struct log_writer *log_writer, uint32_t xmin)
{
    log_writer->subtrans_first = xmin - xmin % SUBTRANS_XIDS_PER_SEGMENT;
}

void log_writer_set_parent(struct log_writer *log_writer, uint32_t xid, uint32_t parent)
{
    if (log_writer->subtrans.pages != NULL)
        store_u32(log_writer->subtrans.pages + (size_t)(xid - log_writer->subtrans_first) * 4, parent);
}

static void add_member(struct log_writer *log_writer, struct multi_member member)
{
    const struct member_position at = multi_member_locate(log_writer->logs->multis.next_offset++);
    uint8_t *page = log_writer->members.pages + (size_t)at.page * SLRU_PAGE_BYTES;

    page[at.status_byte] = (uint8_t)member.status;
    store_u32(page + at.xid_byte, member.xid);
}

uint32_t log_writer_add_multi(struct log_writer *log_writer, const struct multi_member *members, size_t count)
{
    struct multixacts *multis = &log_writer->logs->multis;
    uint8_t *entry = log_writer->offsets.pages + (size_t)multis->next_id * 4;

    store_u32(entry, multis->next_offset);
    for (size_t i = 0; i < count; i++)
        add_member(log_writer, members[i]);
    store_u32(entry + 4, multis->next_offset);
    return multis->next_id++;
}

static void close_clog(struct log_writer *log_writer, uint32_t next_xid)
{
    struct clog *clog = &log_writer->logs->clog;
    const uint32_t used = next_xid - clog->first_xid;

    if (!clog_spans(clog, next_xid))
        return;
    clog->page_count = used / CLOG_XIDS_PER_PAGE + 1;
    log_writer->clog[used / 4] &= (uint8_t)((1u << used % 4 * 2) - 1);
    memset(log_writer->clog + used / 4 + 1, 0, SLRU_PAGE_BYTES - 1 - used / 4 % SLRU_PAGE_BYTES);
}

void log_writer_close(struct log_writer *log_writer, uint32_t next_xid)
{
    struct multixacts *multis = &log_writer->logs->multis;

    close_clog(log_writer, next_xid);
    if (log_writer->subtrans.pages != NULL)
        log_writer->logs->subtrans =
            as_slru(&log_writer->subtrans, log_writer->subtrans_first / SUBTRANS_XIDS_PER_SEGMENT,
                    (next_xid - log_writer->subtrans_first) / SUBTRANS_XIDS_PER_PAGE + 1);
    multis->offsets = multis->members = (struct slru){0};
    if (multis->next_id != MULTI_FIRST_ID) {
        multis->offsets = as_slru(&log_writer->offsets, 0, multis->next_id / MULTI_OFFSETS_PER_PAGE + 1);
        multis->members = as_slru(&log_writer->members, 0, multis->next_offset / MULTI_MEMBERS_PER_PAGE + 1);
    }
}
