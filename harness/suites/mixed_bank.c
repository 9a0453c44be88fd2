#include "suites/mixed_bank.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "measure/memory.h"
#include "suites/mixed_heap.h"

#define PAGES_MIN 32u
#define FIRST_XID 1000u
#define LOG_XIDS_A_CONNECTION (1u << 21) /* nothing is frozen, so this must outlast the longest sample */
#define SCANS_A_TRANSACTION 4u
#define TRANSFERS_A_HORIZON 64u
#define ROLLBACK_SHARE PERCENT(5)
#define AMOUNT_MAX 100u

struct bank_connection {
    _Alignas(CACHE_ALIGN) struct xact_session *session;
    struct xact_snapshot *snapshot;
    struct rng rng;
    uint32_t horizon;
    unsigned scans;
    struct scan scan;
    void *scan_memory;
    size_t scan_room;
    struct error failure;
};

struct bank {
    struct bank_rules rules;
    struct xact_manager *manager;
    struct xact_logs logs;
    struct heap_page *pages;
    unsigned page_count;
    _Alignas(CACHE_ALIGN) _Atomic bool page_full;
    struct bank_connection connections[]; /* one more than the rules ask for: the bank's own */
};

static unsigned pages_for(unsigned connections)
{
    return (unsigned)max_u64(PAGES_MIN, 2 * connections);
}

static struct xact_config config_for(unsigned connections)
{
    const uint64_t xids = min_u64((uint64_t)(connections + 1) / 2 * LOG_XIDS_A_CONNECTION, XACT_LOG_XIDS_MAX);

    return (struct xact_config){
        .sessions = connections + 1, .log_xids = 1u << log2_ceil(xids), .first_xid = FIRST_XID};
}

uint64_t bank_bytes(unsigned connections)
{
    return config_for(connections).log_xids / 4 + pages_for(connections) * sizeof(struct heap_page);
}

static struct bank_connection *own_connection(struct bank *bank)
{
    return &bank->connections[bank->rules.connections];
}

static void free_bank(struct bank *bank)
{
    for (const struct bank_connection *c = bank->connections; c <= own_connection(bank); c++) {
        free(c->snapshot);
        free(c->scan_memory);
    }
    free(bank->pages);
    free(bank->manager);
    free(bank);
}

static bool create_table(struct bank *bank, struct error *err)
{
    const struct xact_config config = config_for(bank->rules.connections);

    bank->manager = xact_manager_create(bank->rules.design, &config, err);
    if (bank->manager == NULL)
        return false;
    bank->logs.complete = true;
    bank->logs.clog = xact_log_as_clog(&bank->manager->log, FIRST_XID);
    bank->page_count = pages_for(bank->rules.connections);
    bank->pages = aligned_alloc(CACHE_ALIGN, bank->page_count * sizeof *bank->pages);
    if (bank->pages == NULL)
        return error_out_of_memory(err);
    for (unsigned i = 0; i < bank->page_count; i++)
        heap_page_fill(&bank->pages[i]);
    for (unsigned i = 0; i < config.sessions; i++) {
        bank->connections[i] = (struct bank_connection){.session = xact_session(bank->manager, i),
                                                        .snapshot = xact_snapshot_create(bank->manager),
                                                        .rng = {mix_bits(bank->rules.seed + i)},
                                                        .horizon = FIRST_XID};
        if (bank->connections[i].snapshot == NULL)
            return error_out_of_memory(err);
    }
    return true;
}

struct bank *bank_open(const struct bank_rules *rules, struct error *err)
{
    const size_t bytes = sizeof(struct bank) + (rules->connections + 1) * sizeof(struct bank_connection);
    struct bank *bank = calloc_aligned(bytes);

    if (bank == NULL) {
        error_out_of_memory(err);
        return NULL;
    }
    bank->rules = *rules;
    if (!create_table(bank, err)) {
        free_bank(bank);
        return NULL;
    }
    if (rules->old_snapshot)
        xact_take_snapshot(own_connection(bank)->session, own_connection(bank)->snapshot);
    return bank;
}

static bool update_row(struct bank *bank, struct bank_connection *teller, uint32_t account, int32_t amount)
{
    const uint32_t xid = (uint32_t)xact_assign(teller->session);
    const struct reader writer = {&teller->snapshot->xids, &bank->logs, {.xids = &xid, .xid_count = 1}};

    if (xid == XID_INVALID)
        return error_set(&teller->failure, ERROR_FAILED, "the sample used up its XIDs");
    const enum update_outcome outcome =
        heap_page_update(&bank->pages[account / ACCOUNTS_A_PAGE], &writer,
                         (struct row_change){account % ACCOUNTS_A_PAGE, amount, teller->horizon});

    if (outcome == UPDATE_NO_ROW)
        error_format(&teller->failure, ERROR_FAILED, "a writer found no version of account %u", account);
    if (outcome == UPDATE_NO_ROOM) {
        store_relaxed(&bank->page_full, true);
        sched_yield(); /* whoever holds the horizon may need this CPU */
        teller->horizon = (uint32_t)xact_horizon(bank->manager);
    }
    return outcome == UPDATE_DONE;
}

bool bank_transfer(struct bank *bank, unsigned connection)
{
    struct bank_connection *teller = &bank->connections[connection];
    const uint32_t accounts = bank->page_count * ACCOUNTS_A_PAGE;
    const uint32_t from = rng_below(&teller->rng, accounts);
    const uint32_t to = (from + 1 + rng_below(&teller->rng, accounts - 1)) % accounts;
    const int32_t amount = 1 + (int32_t)rng_below(&teller->rng, AMOUNT_MAX);

    xact_begin(teller->session);
    if (teller->session->local_id % TRANSFERS_A_HORIZON == 0)
        teller->horizon = (uint32_t)xact_horizon(bank->manager);
    xact_take_snapshot(teller->session, teller->snapshot);
    bool commits = update_row(bank, teller, from, -amount) && !rng_chance(&teller->rng, ROLLBACK_SHARE);

    if (commits && !bank->rules.repeatable_read)
        xact_take_snapshot(teller->session, teller->snapshot);
    commits = commits && update_row(bank, teller, to, amount);
    xact_end(teller->session, commits ? XACT_COMMITTED : XACT_ABORTED);
    return commits;
}

static bool prepare_scan(const struct bank *bank, struct bank_connection *auditor, unsigned scans)
{
    const struct scan_request request = {
        .reader = {.snapshot = &auditor->snapshot->xids, .logs = &bank->logs},
        .expected_tuples = 2 * ACCOUNTS_A_PAGE * bank->page_count * scans};
    const size_t bytes = round_up(bank->rules.kernel->setup->bytes(&request), CACHE_ALIGN);

    if (bytes > auditor->scan_room) {
        free(auditor->scan_memory);
        auditor->scan_memory = aligned_alloc(CACHE_ALIGN, 2 * bytes);
        auditor->scan_room = auditor->scan_memory != NULL ? 2 * bytes : 0;
        if (auditor->scan_memory == NULL)
            return error_out_of_memory(&auditor->failure);
    }
    bank->rules.kernel->setup->prepare(&auditor->scan, &request, auditor->scan_memory);
    return true;
}

static void check_total(struct bank *bank, struct bank_connection *auditor)
{
    const uint64_t rows = (uint64_t)bank->page_count * ACCOUNTS_A_PAGE;
    const unsigned turn = auditor->session->index;
    struct ledger ledger = {0};

    for (unsigned i = 0; i < bank->page_count; i++)
        heap_page_sum(&bank->pages[i], bank->rules.kernel, &auditor->scan,
                      bank->rules.forget_hints && i % bank->rules.connections == turn, &ledger);
    if (ledger.rows != rows || ledger.total != (int64_t)rows * OPENING_BALANCE)
        error_format(&auditor->failure, ERROR_FAILED,
                     "a scan found a total of %" PRId64 " in %" PRIu64 " rows, not %" PRIu64 " in %" PRIu64,
                     ledger.total, ledger.rows, rows * OPENING_BALANCE, rows);
}

/* The old snapshot is audited before it goes, which shows that pruning spared its rows. */
static void renew_own_snapshot(struct bank *bank)
{
    struct bank_connection *own = own_connection(bank);

    if (bank->rules.old_snapshot && prepare_scan(bank, own, 1))
        check_total(bank, own);
    xact_take_snapshot(own->session, own->snapshot);
    store_relaxed(&bank->page_full, false);
}

void bank_audit(struct bank *bank, unsigned connection)
{
    struct bank_connection *auditor = &bank->connections[connection];
    const bool repeatable = bank->rules.repeatable_read;

    if (bank->rules.old_snapshot && connection + 1 == bank->rules.connections &&
        load_relaxed(&bank->page_full))
        renew_own_snapshot(bank);
    if (auditor->scans == 0)
        xact_begin(auditor->session);
    if (auditor->scans == 0 || !repeatable) {
        xact_take_snapshot(auditor->session, auditor->snapshot);
        if (!prepare_scan(bank, auditor, repeatable ? SCANS_A_TRANSACTION : 1))
            return;
    }
    check_total(bank, auditor);
    auditor->scans = (auditor->scans + 1) % SCANS_A_TRANSACTION;
    if (auditor->scans == 0)
        xact_end(auditor->session, XACT_COMMITTED);
}

bool bank_close(struct bank *bank, struct error *err)
{
    struct bank_connection *own = own_connection(bank);
    const struct bank_connection *failed = bank->connections;

    renew_own_snapshot(bank);
    if (prepare_scan(bank, own, 1))
        check_total(bank, own);
    while (failed < own && failed->failure.kind == ERROR_NONE)
        failed++;
    const bool sound = failed->failure.kind == ERROR_NONE;

    if (!sound)
        *err = failed->failure;
    free_bank(bank);
    return sound;
}
