#include "workloads/simulator/table.h"

#include "workloads/page_builder.h"

#define COLUMNS_MAX 1600u
#define XMAX_BITS                                                                                            \
    (HEAP_XMAX_INVALID | HEAP_XMAX_IS_MULTI | HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_KEYSHR_LOCK |                  \
     HEAP_XMAX_EXCL_LOCK)
#define KEY_SHARE_BITS (HEAP_XMAX_LOCK_ONLY | HEAP_XMAX_KEYSHR_LOCK)

static void set_bits(uint8_t *field, unsigned bits)
{
    store_u16(field, (uint16_t)(load_u16(field) | bits));
}

static void set_ctid(uint8_t *tuple, uint32_t block, unsigned line)
{
    store_u16(tuple + TUPLE_CTID_AT, (uint16_t)(block >> 16));
    store_u16(tuple + TUPLE_CTID_AT + 2, (uint16_t)block);
    store_u16(tuple + TUPLE_CTID_AT + 4, (uint16_t)line);
}

static void set_xmax(uint8_t *tuple, uint32_t xmax, unsigned bits)
{
    store_u32(tuple + TUPLE_XMAX_AT, xmax);
    tuple_set_infomask(tuple, (tuple_infomask(tuple) & ~(unsigned)XMAX_BITS) | bits);
}

static uint8_t *tuple_of(const struct table *table, uint32_t row)
{
    uint8_t *page = table->pages + (size_t)(row / table->plan->rows_per_page) * PAGE_BYTES;

    return page + line_offset(page_line(page, row % table->plan->rows_per_page + 1));
}

static bool is_new_version(const struct table *table, uint32_t row)
{
    return row > 0 && fate_makes_version(table->notes[row - 1].fate);
}

/* The transaction that runs the next statement. */
static inline struct writer next_writer(struct table *table)
{
    if (table->rows_left == 0) {
        table->previous_xid = table->writer.xid;
        table->writer = timeline_begin(table->timeline);
        table->rows_left = table->workload->rows_per_transaction;
    }
    table->rows_left--; /* from 0, this wraps to more rows than any table has */
    return table->writer;
}

static void deal_fates(struct table *table)
{
    const uint32_t rows = (uint32_t)table->plan->rows;
    struct row_note *notes = table->notes;
    uint32_t left[FATE_COUNT];

    if (table->plan->fates[FATE_NONE] == rows)
        return;
    for (enum fate fate = FATE_NONE; fate < FATE_COUNT; fate++)
        left[fate] = (uint32_t)table->plan->fates[fate];
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t pick = rng_below(table->timeline->rng, rows - row);
        uint32_t below = 0;
        unsigned fate = FATE_NONE;

        for (unsigned passed = 0; passed < FATE_COUNT - 1; passed++)
            fate += pick >= (below += left[passed]);
        left[fate]--;
        notes[row].fate = (uint8_t)fate;
    }

    /* The last row has no line after it for a new version. */
    const struct row_note last = notes[rows - 1];
    uint32_t other = rows - 1;

    while (fate_makes_version(notes[other].fate))
        other--;
    notes[rows - 1] = notes[other];
    notes[other] = last;
}

static void make_blank_page(uint8_t *page, unsigned row_bytes)
{
    page_init(page);
    for (uint8_t *tuple; (tuple = page_append(page, row_bytes)) != NULL;) {
        store_u16(tuple + TUPLE_INFOMASK2_AT,
                  (uint16_t)min_u64((row_bytes - TUPLE_MIN_BYTES) / 4, COLUMNS_MAX));
        tuple_set_infomask(tuple, HEAP_XMAX_INVALID);
    }
}

static inline void insert(struct table *table, uint32_t row, uint8_t *tuple, struct writer writer)
{
    store_u32(tuple + TUPLE_XMIN_AT, writer.xid);
    table->notes[row].visible = writer.took_effect;
}

void table_load(struct table *table)
{
    uint8_t blank[PAGE_BYTES];
    uint32_t row = 0;

    deal_fates(table);
    make_blank_page(blank, table->workload->row_bytes);
    for (uint32_t block = 0; block < table->workload->pages; block++) {
        uint8_t *page = memcpy(table->pages + (size_t)block * PAGE_BYTES, blank, PAGE_BYTES);

        for (unsigned line = 1; line <= table->plan->rows_per_page; line++, row++) {
            uint8_t *tuple = page + line_offset(page_line(blank, line));

            set_ctid(tuple, block, line);
            if (!is_new_version(table, row))
                insert(table, row, tuple, next_writer(table));
        }
    }
}

static uint32_t join_locker(struct table *table, struct writer writer, enum member_status status)
{
    return journal_add_multi(table->timeline->journal, table->previous_xid,
                             (struct multi_member){writer.xid, status});
}

static void update(struct table *table, uint32_t row, struct writer writer)
{
    uint8_t *old = tuple_of(table, row);
    uint8_t *fresh = tuple_of(table, row + 1);

    if (table->notes[row].fate == FATE_UPDATED) {
        set_xmax(old, writer.xid, 0);
    } else {
        set_xmax(old, join_locker(table, writer, MEMBER_NO_KEY_UPDATE),
                 HEAP_XMAX_IS_MULTI | HEAP_XMAX_EXCL_LOCK);
        set_xmax(fresh, table->previous_xid, KEY_SHARE_BITS);
    }
    if (tuple_xmin(old) == writer.xid)
        set_bits(old + TUPLE_INFOMASK_AT, HEAP_COMBOCID);
    set_bits(fresh + TUPLE_INFOMASK_AT, HEAP_UPDATED);
    memcpy(old + TUPLE_CTID_AT, fresh + TUPLE_CTID_AT, TUPLE_INFOMASK2_AT - TUPLE_CTID_AT);
    if ((row + 1) % table->plan->rows_per_page != 0) {
        set_bits(old + TUPLE_INFOMASK2_AT, HEAP_HOT_UPDATED);
        set_bits(fresh + TUPLE_INFOMASK2_AT, HEAP_ONLY_TUPLE);
    }
    table->notes[row].visible = !writer.took_effect;
}

/* Nobody can touch a row that they do not see, so an update then becomes a plain insert. */
static void change(struct table *table, uint32_t row, struct writer writer)
{
    const struct row_note note = table->notes[row];

    if (fate_makes_version(note.fate))
        insert(table, row + 1, tuple_of(table, row + 1), writer);
    if (!note.visible)
        return;
    if (note.fate == FATE_LOCKED)
        set_xmax(tuple_of(table, row), writer.xid, KEY_SHARE_BITS);
    else if (note.fate == FATE_SHARE_LOCKED)
        set_xmax(tuple_of(table, row), join_locker(table, writer, MEMBER_KEY_SHARE),
                 HEAP_XMAX_IS_MULTI | KEY_SHARE_BITS);
    else
        update(table, row, writer);
}

static bool is_changed(const struct table *table, uint32_t row)
{
    return table->notes[row].fate > FATE_DELETED;
}

void table_change(struct table *table)
{
    size_t count = 0;

    if (table->plan->changes == 0)
        return;
    for (uint32_t row = 0; row < table->plan->rows; row++)
        if (is_changed(table, row) && !is_new_version(table, row))
            table->order[count++] = row;
    rng_shuffle(table->timeline->rng, table->order, count);
    table->rows_left = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = table->order[i];

        do
            change(table, row, next_writer(table));
        while (fate_makes_version(table->notes[row].fate) && is_changed(table, ++row));
    }
}

void table_delete(struct table *table, struct writer deleter)
{
    if (table->plan->fates[FATE_DELETED] == 0)
        return;
    for (uint32_t row = 0; row < table->plan->rows; row++) {
        if (table->notes[row].fate == FATE_DELETED && table->notes[row].visible) {
            uint8_t *tuple = tuple_of(table, row);

            set_xmax(tuple, deleter.xid, 0);
            set_bits(tuple + TUPLE_INFOMASK2_AT, HEAP_KEYS_UPDATED);
            table->notes[row].visible = !deleter.took_effect;
        }
    }
}
