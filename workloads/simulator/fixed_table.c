#include "workloads/simulator/fixed_table.h"

#include <stdlib.h>

#include "workloads/page_builder.h"
#include "workloads/storage.h"

/* What the simulator knows of a row, apart from its page. Rows are numbered from 0 in physical order. */
struct row_note {
    uint8_t action;
    bool visible; /* to the snapshot, by the statements so far */
};

struct fixed_table {
    const struct workload *workload;
    const struct sizes *sizes;
    struct transactions *transactions;
    uint8_t *pages;
    struct row_note *notes;
    uint32_t *order; /* the rows to lock or update, shuffled */

    struct writer writer;
    uint32_t rows_left;    /* before the next transaction begins */
    uint32_t previous_xid; /* the transaction before, which shares this one's rows as a locker */
};

static uint8_t *tuple_of(const struct fixed_table *table, uint32_t row)
{
    uint8_t *page = table->pages + (size_t)(row / table->sizes->rows_per_page) * PAGE_BYTES;

    return page_edit_tuple(page, row % table->sizes->rows_per_page + 1);
}

static bool is_new_version(const struct fixed_table *table, uint32_t row)
{
    return row > 0 && action_makes_version(table->notes[row - 1].action);
}

/* The transaction that runs the next statement. */
static inline struct writer next_writer(struct fixed_table *table)
{
    if (table->rows_left == 0) {
        table->previous_xid = table->writer.xid;
        table->writer = transactions_begin_writer(table->transactions);
        table->rows_left = table->workload->rows_per_transaction;
    }
    table->rows_left--; /* from 0, this wraps to more rows than any table has */
    return table->writer;
}

static void assign_actions(struct fixed_table *table)
{
    const uint32_t rows = (uint32_t)table->sizes->rows;
    struct row_note *notes = table->notes;
    uint32_t left[ACTION_COUNT];

    if (table->sizes->actions[ACTION_NONE] == rows)
        return;
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++)
        left[action] = (uint32_t)table->sizes->actions[action];
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t pick = rng_below(table->transactions->rng, rows - row);
        uint32_t below = 0;
        unsigned action = ACTION_NONE;

        for (unsigned passed = 0; passed < ACTION_COUNT - 1; passed++)
            action += pick >= (below += left[passed]);
        left[action]--;
        notes[row].action = (uint8_t)action;
    }

    /* The last row has no line after it for a new version. */
    const struct row_note last = notes[rows - 1];
    uint32_t other = rows - 1;

    while (action_makes_version(notes[other].action))
        other--;
    notes[rows - 1] = notes[other];
    notes[other] = last;
}

static void make_blank_page(uint8_t *page, unsigned row_bytes)
{
    page_init(page);
    for (uint8_t *tuple; (tuple = page_append(page, row_bytes)) != NULL;)
        tuple_init(tuple, row_bytes);
}

static inline void insert(struct fixed_table *table, uint32_t row, uint8_t *tuple, struct writer writer)
{
    store_u32(tuple + TUPLE_XMIN_AT, writer.xid);
    table->notes[row].visible = writer.took_effect;
}

/* Fills the pages, keeping the line after each row that will be updated for its new version. */
static void load(struct fixed_table *table)
{
    uint8_t blank[PAGE_BYTES];
    uint32_t row = 0;

    assign_actions(table);
    make_blank_page(blank, table->workload->row_bytes);
    for (uint32_t block = 0; block < table->workload->pages; block++) {
        uint8_t *page = memcpy(table->pages + (size_t)block * PAGE_BYTES, blank, PAGE_BYTES);

        for (unsigned line = 1; line <= table->sizes->rows_per_page; line++, row++) {
            uint8_t *tuple = page + line_offset(page_line(blank, line));

            tuple_set_ctid(tuple, block, line);
            if (!is_new_version(table, row))
                insert(table, row, tuple, next_writer(table));
        }
    }
}

static uint32_t share_with_locker(struct fixed_table *table, struct writer writer, enum member_status status)
{
    const struct multi_member members[] = {{table->previous_xid, MEMBER_KEY_SHARE}, {writer.xid, status}};

    return log_writer_add_multi(table->transactions->log_writer, members, COUNT_OF(members));
}

static void update(struct fixed_table *table, uint32_t row, struct writer writer)
{
    uint8_t *old = tuple_of(table, row);
    uint8_t *fresh = tuple_of(table, row + 1);

    if (table->notes[row].action == ACTION_UPDATED) {
        tuple_set_xmax(old, writer.xid, 0);
    } else {
        tuple_set_xmax(old, share_with_locker(table, writer, MEMBER_NO_KEY_UPDATE),
                       HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK);
        tuple_set_xmax(fresh, table->previous_xid, XMAX_KEY_SHARE_BITS);
    }
    if (tuple_xmin(old) == writer.xid)
        bits_set(old + TUPLE_INFOMASK_AT, HEAP_COMBOCID);
    bits_set(fresh + TUPLE_INFOMASK_AT, HEAP_UPDATED);
    memcpy(old + TUPLE_CTID_AT, fresh + TUPLE_CTID_AT, TUPLE_INFOMASK2_AT - TUPLE_CTID_AT);
    if ((row + 1) % table->sizes->rows_per_page != 0) {
        bits_set(old + TUPLE_INFOMASK2_AT, HEAP_HOT_UPDATED);
        bits_set(fresh + TUPLE_INFOMASK2_AT, HEAP_ONLY_TUPLE);
    }
    table->notes[row].visible = !writer.took_effect;
}

/* Nobody can touch a row that they do not see, so an update then becomes a plain insert. */
static void change(struct fixed_table *table, uint32_t row, struct writer writer)
{
    const struct row_note note = table->notes[row];

    if (action_makes_version(note.action))
        insert(table, row + 1, tuple_of(table, row + 1), writer);
    if (!note.visible)
        return;
    if (note.action == ACTION_LOCKED)
        tuple_set_xmax(tuple_of(table, row), writer.xid, XMAX_KEY_SHARE_BITS);
    else if (note.action == ACTION_SHARE_LOCKED)
        tuple_set_xmax(tuple_of(table, row), share_with_locker(table, writer, MEMBER_KEY_SHARE),
                       HEAP_XMAX_IS_MULTI | XMAX_KEY_SHARE_BITS);
    else
        update(table, row, writer);
}

static bool is_changed(const struct fixed_table *table, uint32_t row)
{
    return table->notes[row].action > ACTION_DELETED;
}

static void lock_and_update(struct fixed_table *table)
{
    size_t count = 0;

    if (table->sizes->changes == 0)
        return;
    for (uint32_t row = 0; row < table->sizes->rows; row++)
        if (is_changed(table, row) && !is_new_version(table, row))
            table->order[count++] = row;
    rng_shuffle(table->transactions->rng, table->order, count);
    table->rows_left = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = table->order[i];

        do
            change(table, row, next_writer(table));
        while (action_makes_version(table->notes[row].action) && is_changed(table, ++row));
    }
}

static void delete_rows(struct fixed_table *table, struct writer deleter)
{
    if (table->sizes->actions[ACTION_DELETED] == 0)
        return;
    for (uint32_t row = 0; row < table->sizes->rows; row++) {
        if (table->notes[row].action == ACTION_DELETED && table->notes[row].visible) {
            uint8_t *tuple = tuple_of(table, row);

            tuple_set_xmax(tuple, deleter.xid, 0);
            bits_set(tuple + TUPLE_INFOMASK2_AT, HEAP_KEYS_UPDATED);
            table->notes[row].visible = !deleter.took_effect;
        }
    }
}

bool fixed_table_write(struct dataset *dataset, const struct sizes *sizes, struct transactions *transactions,
                       bool *visible, struct error *err)
{
    const struct workload *workload = transactions->workload;
    struct fixed_table table = {.workload = workload,
                                .sizes = sizes,
                                .transactions = transactions,
                                .notes = calloc(sizes->rows + 1, sizeof *table.notes),
                                .order = calloc(sizes->changes + 1, sizeof *table.order)};
    bool ready = (table.notes != NULL && table.order != NULL) || error_out_of_memory(err);

    if (ready && workload->pages > 0) {
        dataset->pages = table.pages = dataset_allocate(dataset, (uint64_t)workload->pages * PAGE_BYTES, err);
        dataset->page_count = workload->pages;
        ready = table.pages != NULL;
    }
    if (ready) {
        load(&table);
        lock_and_update(&table);
        delete_rows(&table, transactions_finish(transactions, dataset));
        for (size_t row = 0; visible != NULL && row < sizes->rows; row++)
            visible[row / sizes->rows_per_page * PAGE_LINES_MAX + row % sizes->rows_per_page] =
                table.notes[row].visible;
    }
    free(table.notes);
    free(table.order);
    return ready;
}
