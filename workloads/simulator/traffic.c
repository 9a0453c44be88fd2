#include "workloads/simulator/traffic.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "mvcc/xid.h"
#include "workloads/page_builder.h"
#include "workloads/simulator/maintenance.h"
#include "workloads/storage.h"

#define CACHED_MULTIS 16u

/* Where the version that the snapshot will see is. This is kept without asking the visibility rule. */
struct row {
    uint32_t block;
    uint16_t line; /* 0 if there is none */
    bool held;     /* by an updater or deleter that is still running at the snapshot */
};

struct member_list {
    struct multi_member members[TRAFFIC_MEMBERS_MAX];
    uint32_t count;
};

enum statement {
    INSERT,
    DELETE,
    LOCK,
    UPDATE,
    UPDATE_INDEXED
};

struct traffic {
    const struct workload *workload;
    struct transactions *transactions;
    struct rng *rng;
    struct dataset *dataset;
    struct maintenance maintenance;
    struct row *rows; /* in the order of their inserts */
    uint32_t row_count;
    bool outgrown;

    uint32_t target;        /* the block that the last insert went to */
    uint32_t next_vacuumed; /* the blocks from here to vacuumed_end have not been tried since vacuum */
    uint32_t vacuumed_end;
    uint32_t next_updated; /* the two ends of a queue */
    uint32_t next_deleted;

    struct writer writer;
    uint32_t open_lockers; /* just before the writer */
    uint32_t first_row;    /* where they and the writer start */

    /* A backend reuses its transaction's multixact that has the right members, so rows come to share it. */
    struct member_list cached_members[CACHED_MULTIS];
    uint32_t cached_ids[CACHED_MULTIS];
    uint32_t multis_made;
};

static uint8_t *page_at(const struct traffic *traffic, uint32_t block)
{
    return traffic->dataset->pages + (size_t)block * PAGE_BYTES;
}

/* The product of two uniform draws makes short rows commoner than long ones, as with real text. */
static unsigned draw_length(const struct traffic *traffic)
{
    const struct workload *workload = traffic->workload;

    if (workload->widest_row_bytes == 0)
        return workload->row_bytes;
    const uint32_t limit = rng_below(traffic->rng, workload->widest_row_bytes - workload->row_bytes + 1);

    return workload->row_bytes + rng_below(traffic->rng, limit + 1);
}

/* Only vacuum tells the free space map of free space, so what readers prune is left to updates. */
static bool find_space(struct traffic *traffic, unsigned length, size_t page_limit)
{
    struct dataset *dataset = traffic->dataset;
    const uint64_t needed = min_u64(round_up(length, TUPLE_ALIGN) + fillfactor_reserve(traffic->workload),
                                    WORKLOAD_ROW_BYTES_MAX);

    while (dataset->page_count == 0 || page_free_bytes(page_at(traffic, traffic->target)) < needed) {
        if (traffic->next_vacuumed < traffic->vacuumed_end) {
            traffic->target = traffic->next_vacuumed++;
        } else if (dataset->page_count < page_limit) {
            traffic->target = (uint32_t)dataset->page_count++;
            page_init(page_at(traffic, traffic->target));
        } else {
            return false;
        }
    }
    return true;
}

static struct row add_version(struct traffic *traffic, uint32_t block, unsigned length)
{
    uint8_t *page = page_at(traffic, block);
    const unsigned line = page_add_line(page, length);
    uint8_t *tuple = page_edit_tuple(page, line);

    tuple_init(tuple, length);
    store_u32(tuple + TUPLE_XMIN_AT, traffic->writer.xid);
    tuple_set_ctid(tuple, block, line);
    bits_clear(page + PAGE_FLAGS_AT, PD_ALL_VISIBLE);
    return (struct row){.block = block, .line = (uint16_t)line};
}

static bool insert_row(struct traffic *traffic, size_t page_limit)
{
    const unsigned length = draw_length(traffic);

    if (!find_space(traffic, length, page_limit))
        return false;
    const struct row row = add_version(traffic, traffic->target, length);

    traffic->rows[traffic->row_count++] = traffic->writer.took_effect ? row : (struct row){0};
    return true;
}

static void keep_if_open(const struct traffic *traffic, struct member_list *list, struct multi_member member)
{
    if (member.status == MEMBER_KEY_SHARE && maintenance_sees_running(&traffic->maintenance, member.xid))
        list->members[list->count++] = member;
}

static struct member_list open_lockers_of(const struct traffic *traffic, const uint8_t *tuple)
{
    const unsigned infomask = tuple_infomask(tuple);
    struct member_list list = {0};
    struct multi_member member = {tuple_xmax(tuple), MEMBER_KEY_SHARE};
    struct fault fault = {0};

    if (infomask & HEAP_XMAX_INVALID)
        return list;
    if (infomask & HEAP_XMAX_IS_MULTI) {
        struct member_cursor cursor =
            multi_members(&traffic->dataset->logs.multis, tuple_xmax(tuple), &fault);

        while (multi_next_member(&cursor, &member, &fault))
            keep_if_open(traffic, &list, member);
    } else if (infomask_is_lock_only(infomask)) {
        keep_if_open(traffic, &list, member);
    }
    return list;
}

static uint32_t multi_of(struct traffic *traffic, const struct member_list *list)
{
    for (size_t i = 0; i < min_u64(traffic->multis_made, CACHED_MULTIS); i++)
        if (memcmp(&traffic->cached_members[i], list, sizeof *list) == 0)
            return traffic->cached_ids[i];
    const size_t slot = traffic->multis_made++ % CACHED_MULTIS;

    traffic->cached_members[slot] = *list;
    return traffic->cached_ids[slot] =
               log_writer_add_multi(traffic->transactions->log_writer, list->members, list->count);
}

/* Puts the writer in xmax, together with the lockers that are still open. */
static void take_xmax(struct traffic *traffic, const struct row *row, struct member_list lockers,
                      enum member_status status)
{
    uint8_t *page = page_at(traffic, row->block);
    uint8_t *tuple = page_edit_tuple(page, row->line);
    const bool locks = status == MEMBER_KEY_SHARE;

    lockers.members[lockers.count++] = (struct multi_member){traffic->writer.xid, status};
    if (lockers.count == 1)
        tuple_set_xmax(tuple, traffic->writer.xid, locks ? XMAX_KEY_SHARE_BITS : 0);
    else
        tuple_set_xmax(tuple, multi_of(traffic, &lockers),
                       HEAP_XMAX_IS_MULTI | (locks ? XMAX_KEY_SHARE_BITS : HEAP_XMAX_EXCL_LOCK));
    /* An update or delete that rolled back may have left its marks. */
    bits_clear(tuple + TUPLE_INFOMASK2_AT, HEAP_HOT_UPDATED | HEAP_KEYS_UPDATED);
    tuple_set_ctid(tuple, row->block, row->line);
    if (!locks) {
        page_note_deleter(page, traffic->writer.xid);
        bits_clear(page + PAGE_FLAGS_AT, PD_ALL_VISIBLE);
    }
}

static void replace_version(const struct traffic *traffic, struct row *row, struct row successor)
{
    if (traffic->writer.took_effect)
        *row = successor;
    row->held = traffic->writer.running;
}

static void update_row(struct traffic *traffic, struct row *row, struct member_list lockers, bool may_be_hot)
{
    uint8_t *page = page_at(traffic, row->block);
    uint8_t *old = page_edit_tuple(page, row->line);
    const unsigned length = line_length(page_line(page, row->line));
    const bool fits = round_up(length, TUPLE_ALIGN) <= page_free_bytes(page);

    if (!fits && !find_space(traffic, length, traffic->workload->pages)) {
        traffic->outgrown = true;
        return;
    }
    const struct row successor = add_version(traffic, fits ? row->block : traffic->target, length);
    uint8_t *fresh = page_edit_tuple(page_at(traffic, successor.block), successor.line);

    bits_set(fresh + TUPLE_INFOMASK_AT, HEAP_UPDATED);
    if (lockers.count > 0)
        tuple_set_xmax(fresh, tuple_xmax(old),
                       XMAX_KEY_SHARE_BITS | (tuple_infomask(old) & HEAP_XMAX_IS_MULTI));
    take_xmax(traffic, row, lockers, MEMBER_NO_KEY_UPDATE);
    tuple_set_ctid(old, successor.block, successor.line);
    if (!fits) {
        bits_set(page + PAGE_FLAGS_AT, PD_PAGE_FULL);
    } else if (may_be_hot) {
        bits_set(old + TUPLE_INFOMASK2_AT, HEAP_HOT_UPDATED);
        bits_set(fresh + TUPLE_INFOMASK2_AT, HEAP_ONLY_TUPLE);
    }
    replace_version(traffic, row, successor);
}

/* Nobody waits in a simulation, so a row that the statement would wait for is skipped. */
static void change_row(struct traffic *traffic, struct row *row, enum statement statement)
{
    if (row->line == 0 || row->held)
        return;
    uint8_t *page = page_at(traffic, row->block);

    maintenance_read_page(&traffic->maintenance, page);

    const struct member_list lockers = open_lockers_of(traffic, page_edit_tuple(page, row->line));

    if (lockers.count == TRAFFIC_MEMBERS_MAX || (statement == DELETE && lockers.count > 0))
        return;
    if (statement == LOCK) {
        take_xmax(traffic, row, lockers, MEMBER_KEY_SHARE);
    } else if (statement == DELETE) {
        take_xmax(traffic, row, lockers, MEMBER_UPDATE);
        bits_set(page_edit_tuple(page, row->line) + TUPLE_INFOMASK2_AT, HEAP_KEYS_UPDATED);
        replace_version(traffic, row, (struct row){0});
    } else {
        update_row(traffic, row, lockers, statement == UPDATE);
    }
}

static void change_oldest_rows(struct traffic *traffic, enum statement statement, uint32_t count)
{
    uint32_t *next = statement == DELETE ? &traffic->next_deleted : &traffic->next_updated;
    const uint32_t end =
        (uint32_t)min_u64(*next + count, statement == DELETE ? traffic->next_updated : traffic->row_count);

    for (uint32_t row = *next; row < end; row++)
        change_row(traffic, &traffic->rows[row], statement);
    if (statement != LOCK && (traffic->writer.took_effect || traffic->writer.running))
        *next = end;
}

static void change_nearby_rows(struct traffic *traffic, enum statement statement, uint32_t count)
{
    const uint32_t spacing = traffic->workload->row_spacing;

    if (traffic->open_lockers == 0)
        traffic->first_row = rng_below(traffic->rng, traffic->row_count);
    for (uint64_t row = traffic->first_row + rng_below(traffic->rng, spacing);
         count > 0 && row < traffic->row_count; count--, row += 1 + rng_below(traffic->rng, 2 * spacing - 1))
        change_row(traffic, &traffic->rows[row], statement);
}

static enum statement draw_statement(const struct traffic *traffic)
{
    const struct workload *workload = traffic->workload;
    const uint32_t pick = rng_below(traffic->rng, SHARE_ALL);

    if (pick < workload->inserting)
        return INSERT;
    if (pick < workload->inserting + workload->deleting)
        return DELETE;
    if (pick < workload->inserting + workload->deleting + workload->locking)
        return LOCK;
    return rng_chance(traffic->rng, workload->indexed) ? UPDATE_INDEXED : UPDATE;
}

static void set_first_open(struct traffic *traffic, uint32_t xid)
{
    const uint32_t xmin = traffic->transactions->xmin;

    traffic->maintenance.first_open = xid;
    traffic->maintenance.horizon = xmin != XID_INVALID ? xmin : xid;
}

static void run_transaction(struct traffic *traffic)
{
    const struct workload *workload = traffic->workload;
    const enum statement statement = draw_statement(traffic);
    const uint32_t count = 1 + rng_below(traffic->rng, (uint32_t)most_rows_per_transaction(workload));

    traffic->writer = transactions_begin_writer(traffic->transactions);
    traffic->multis_made = 0;
    if (traffic->open_lockers == 0)
        set_first_open(traffic, traffic->writer.xid);
    if (statement != INSERT)
        (workload->oldest_first ? change_oldest_rows : change_nearby_rows)(traffic, statement, count);
    for (uint32_t i = 0; statement == INSERT && i < count && !traffic->outgrown; i++)
        traffic->outgrown = !insert_row(traffic, workload->pages);

    const bool stays_open = statement == LOCK && traffic->open_lockers + 1 < TRAFFIC_MEMBERS_MAX &&
                            rng_chance(traffic->rng, workload->overlapping);

    traffic->open_lockers = stays_open ? traffic->open_lockers + 1 : 0;
}

static void vacuum(struct traffic *traffic, bool freezes)
{
    if (traffic->open_lockers == 0)
        set_first_open(traffic, traffic->transactions->next_xid);
    traffic->next_vacuumed = 0;
    traffic->vacuumed_end = (uint32_t)traffic->dataset->page_count;
    for (uint32_t block = 0; block < traffic->vacuumed_end; block++)
        if (!page_is_all_visible(page_at(traffic, block)))
            maintenance_vacuum_page(&traffic->maintenance, page_at(traffic, block), freezes);
}

static bool run_all(struct traffic *traffic, uint64_t writers, struct error *err)
{
    const struct workload *workload = traffic->workload;
    const uint64_t loaded_pages = share_of(workload->pages, workload->loaded);

    traffic->writer = (struct writer){transactions_commit_load(traffic->transactions), true, false};
    while (insert_row(traffic, loaded_pages))
        continue;
    if (workload->load_frozen)
        vacuum(traffic, true);
    for (uint64_t done = 0, vacuums = 0; done < writers; done++) {
        if (vacuums < done * (workload->vacuums + 1) / writers) {
            vacuum(traffic, false);
            vacuums++;
        }
        run_transaction(traffic);
        if (traffic->outgrown)
            return error_set(err, ERROR_INPUT,
                             "the table outgrew its %u pages after %" PRIu64 " of %" PRIu64
                             " transactions; lower loaded or transactions_per_page",
                             workload->pages, done, writers);
    }
    transactions_finish(traffic->transactions, traffic->dataset);
    return true;
}

bool traffic_write(struct dataset *dataset, const struct sizes *sizes, struct transactions *transactions,
                   bool *visible, struct error *err)
{
    const struct workload *workload = transactions->workload;
    struct traffic traffic = {.workload = workload,
                              .transactions = transactions,
                              .rng = transactions->rng,
                              .dataset = dataset,
                              .maintenance = {.reader = dataset_reader(dataset), .workload = workload},
                              .rows = calloc(sizes->rows + 1, sizeof *traffic.rows)};

    if (traffic.rows == NULL)
        return error_out_of_memory(err);
    dataset->pages = dataset_allocate(dataset, (uint64_t)workload->pages * PAGE_BYTES, err);

    const bool written = dataset->pages != NULL && run_all(&traffic, sizes->writers, err);

    for (const struct row *row = traffic.rows;
         written && visible != NULL && row < traffic.rows + traffic.row_count; row++) {
        if (row->line != 0) {
            bool *entry = &visible[(size_t)row->block * PAGE_LINES_MAX + row->line - 1];

            assert(!*entry); /* two rows on one line would mean that a visible tuple was pruned */
            *entry = true;
        }
    }
    free(traffic.rows);
    return written;
}
