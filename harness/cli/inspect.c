/* visbench inspect: builds a capture's diagnosis and census as JSON, and prints that or text made from it. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "diagnosis/diagnosis.h"
#include "mvcc/xid.h"
#include "report/text.h"

#define DEFAULT_FREEZE_MAX_AGE 200000000
#define WARN_MARGIN 40000000u

static const struct trait_name {
    enum tuple_trait trait;
    const char *key;
    const char *label;
    const char *meaning;
} trait_names[] = {
    {TRAIT_ANY, "total", "tuples", "a tuple may count on several lines"},
    {TRAIT_VISIBLE, "visible", "  visible", "to the snapshot"},
    {TRAIT_FROZEN, "frozen", "  frozen", "xmin needs no test"},
    {TRAIT_HINTED, "hinted", "  hinted", "xmin is marked committed or aborted"},
    {TRAIT_NEEDS_CLOG, "needing_clog", "  needing clog", "a scan reads pg_xact for it"},
    {TRAIT_NEEDS_HINT, "needing_hint", "  needing a hint", "a scan sets a hint bit, and dirties the page"},
    {TRAIT_NEEDS_SEARCH, "in_window", "  in the window", "a scan searches the running XIDs for it"},
    {TRAIT_LOCKED, "locked", "  locked", "xmax only locks it"},
    {TRAIT_MULTIXACT, "multixact", "  multixact", "xmax names several transactions"},
    {TRAIT_NEEDS_MEMBERS, "needing_members", "  needing members", "a scan reads pg_multixact for it"},
    {TRAIT_RUNNING, "running", "  running", "its inserter or deleter had not ended"},
    {TRAIT_UNCOMMITTED, "uncommitted", "  uncommitted", "its inserter had not ended"},
    {TRAIT_ABORTED, "aborted", "  aborted", "its inserter rolled back or crashed"},
    {TRAIT_DELETED, "deleted", "  deleted", "its deleter or updater committed"},
    {TRAIT_DEAD, "dead", "  dead", "vacuum can remove it"},
    {TRAIT_HELD_BACK, "held_back", "  held back", "deleted, but vacuum must keep it for an old snapshot"},
};

static const struct log_name {
    const char *key;
    const char *label;
} log_names[LOG_KINDS] = {
    [LOG_CLOG] = {"clog", "clog"},
    [LOG_SUBTRANS] = {"subtrans", "pg_subtrans"},
    [LOG_MULTI_OFFSETS] = {"multixact_offsets", "multixact offsets"},
    [LOG_MULTI_MEMBERS] = {"multixact_members", "multixact members"},
};

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *fact_json(int64_t fact)
{
    return fact == FACT_UNKNOWN ? json_null() : json_integer(fact);
}

static json_t *xid_json(uint32_t xid)
{
    return xid_is_normal(xid) ? count_json(xid) : json_null();
}

static json_t *tuples_json(const struct dataset *dataset, const struct census *census)
{
    json_t *tuples = json_object();

    for (const struct trait_name *name = trait_names; name < trait_names + COUNT_OF(trait_names); name++) {
        const bool needs_horizon = name->trait == TRAIT_DEAD || name->trait == TRAIT_HELD_BACK;

        json_object_set_new(tuples, name->key,
                            needs_horizon && !xid_is_normal(dataset->horizon)
                                ? json_null()
                                : count_json(census->tuples[name->trait]));
    }
    return tuples;
}

static json_t *snapshot_json(const struct snapshot *snapshot)
{
    return json_pack("{so so so so so sb sb}", "xmin", count_json(snapshot->xmin), "xmax",
                     count_json(snapshot->xmax), "window", count_json(snapshot_window(snapshot)), "xip",
                     count_json(snapshot->xip_count), "subxip", count_json(snapshot->subxip_count),
                     "overflowed", snapshot->overflowed, "standby", snapshot->in_recovery);
}

static json_t *log_json(const struct census *census, enum log_kind log)
{
    uint64_t lookups = 0;
    uint64_t reads = 0;

    for (enum lookup_purpose purpose = 0; purpose < LOOKUP_PURPOSES; purpose++) {
        lookups += census->lookups[purpose].page_lookups[log];
        reads += census->lookups[purpose].file_reads[log];
    }
    return json_pack("{so so so so}", "pages", count_json(census->logs[log].pages), "buffers",
                     count_json(census->logs[log].buffers), "lookups", count_json(lookups), "reads",
                     count_json(reads));
}

/* The XIDs that may still be assigned before each limit that `oldest` sets; negative past a limit. */
static json_t *room_json(const struct capture *capture, uint32_t oldest)
{
    const int64_t max_age = capture->facts.freeze_max_age;
    const json_int_t age = (int32_t)(capture->dataset.next_xid - oldest);

    return json_pack("{sI sI sI sI}", "vacuum",
                     (max_age == FACT_UNKNOWN ? DEFAULT_FREEZE_MAX_AGE : max_age) - age, "warn",
                     xid_before_wraparound(oldest, WARN_MARGIN) - oldest - age, "stop",
                     xid_before_wraparound(oldest, XID_STOP_MARGIN) - oldest - age, "wrap",
                     xid_before_wraparound(oldest, 0) - oldest - age);
}

/* The server goes by `limiting`, such as relfrozenxid, where that is known. */
static json_t *age_json(const struct capture *capture, uint32_t xid, uint32_t limiting)
{
    const uint32_t next_xid = capture->dataset.next_xid;

    if (!xid_is_normal(xid) || !xid_is_normal(next_xid))
        return json_pack("{so sn sn}", "xid", xid_json(xid), "age", "room");
    return json_pack("{so si so}", "xid", xid_json(xid), "age", (int32_t)(next_xid - xid), "room",
                     room_json(capture, xid_is_normal(limiting) ? limiting : xid));
}

static json_t *relminmxid_json(const struct capture *capture)
{
    const struct capture_facts *facts = &capture->facts;
    const uint32_t next_multi = capture->dataset.logs.multis.next_id;

    if (facts->relminmxid == FACT_UNKNOWN || facts->multixact_freeze_max_age == FACT_UNKNOWN ||
        next_multi == 0)
        return json_pack("{so sn sn}", "id", fact_json(facts->relminmxid), "age", "room");
    const json_int_t age = (int32_t)(next_multi - (uint32_t)facts->relminmxid);

    return json_pack("{so sI s{sI}}", "id", fact_json(facts->relminmxid), "age", age, "room", "vacuum",
                     facts->multixact_freeze_max_age - age);
}

static json_t *estimate_json(const struct scan_estimate *estimate)
{
    const struct work later = scan_work(estimate, false);
    const struct work next = scan_work(estimate, true);
    json_t *steps = json_object();

    for (enum step step = 0; step < STEP_COUNT; step++)
        json_object_set_new(steps, step_times[step].name,
                            json_pack("{sf sf sf}", "ns", step_times[step].ns, "scan", later.steps[step],
                                      "next_scan", next.steps[step]));
    return json_pack("{sf sf sf so}", "scan_ms", work_ms(&later), "next_scan_ms", work_ms(&next),
                     "visible_rows_ms", work_ms(&estimate->visible_rows), "steps", steps);
}

static json_t *diagnosis_json(const struct diagnosis *diagnosis)
{
    json_t *causes = json_array();
    json_t *notes = json_array();

    for (const struct cause *cause = diagnosis->causes; cause < diagnosis->causes + diagnosis->cause_count;
         cause++)
        json_array_append_new(causes, json_pack("{ss sf sb ss}", "name", cause->name, "ms", cause->ms,
                                                "lasting", cause->lasting, "text", cause->text));
    for (size_t i = 0; i < diagnosis->note_count; i++)
        json_array_append_new(notes, json_string(diagnosis->notes[i]));
    return allocated(json_pack("{ss so so so}", "conclusion", diagnosis->conclusion, "causes", causes,
                               "notes", notes, "estimate", estimate_json(&diagnosis->estimate)));
}

static json_t *inspection_json(struct pool *pool, const struct capture *capture, const struct census *census)
{
    const struct dataset *dataset = &capture->dataset;
    const struct capture_facts *facts = &capture->facts;
    const uint32_t relfrozenxid =
        facts->relfrozenxid == FACT_UNKNOWN ? XID_INVALID : (uint32_t)facts->relfrozenxid;
    const struct diagnosis diagnosis = diagnose(pool, capture, census);
    json_t *root = diagnosis_json(&diagnosis);

    json_object_set_new(root, "postgres", count_json(capture->server_major));
    json_object_set_new(root, "pages",
                        json_pack("{so so so so so so}", "total", count_json(dataset->page_count),
                                  "first_block", count_json(dataset->first_block), "all_visible",
                                  count_json(census->all_visible_pages), "empty",
                                  count_json(census->empty_pages), "in_table", fact_json(facts->table_blocks),
                                  "in_toast", fact_json(facts->toast_blocks)));
    json_object_set_new(root, "line_pointers",
                        json_pack("{so so so}", "unused", count_json(census->lines[LP_UNUSED]), "redirect",
                                  count_json(census->lines[LP_REDIRECT]), "dead",
                                  count_json(census->lines[LP_DEAD])));
    json_object_set_new(root, "tuples", tuples_json(dataset, census));
    json_object_set_new(root, "snapshot", snapshot_json(&dataset->snapshot));
    for (enum log_kind log = 0; log < LOG_KINDS; log++)
        json_object_set_new(root, log_names[log].key, log_json(census, log));
    json_object_set_new(root, "next_xid", xid_json(dataset->next_xid));
    json_object_set_new(root, "horizon", xid_json(dataset->horizon));
    json_object_set_new(root, "oldest_unfrozen", age_json(capture, census->oldest_unfrozen, relfrozenxid));
    json_object_set_new(root, "relfrozenxid", age_json(capture, relfrozenxid, XID_INVALID));
    json_object_set_new(root, "relminmxid", relminmxid_json(capture));
    json_object_set_new(root, "cluster_oldest_unfrozen", age_json(capture, dataset->oldest_xid, XID_INVALID));
    return root;
}

static json_int_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *count_at(struct pool *pool, const json_t *object, const char *key)
{
    return count_text(pool, (double)llabs(integer_at(object, key)));
}

static const char *ms_at(struct pool *pool, const json_t *object, const char *key)
{
    return ms_text(pool, json_number_value(json_object_get(object, key)));
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static struct brief share(json_int_t part, json_int_t total)
{
    if (total == 0)
        return (struct brief){""};
    return part > 0 && part * 100 < total ? (struct brief){"<1%"}
                                          : format_percent((double)part / (double)total);
}

static void print_diagnosis(struct pool *pool, const json_t *root)
{
    const json_t *estimate = json_object_get(root, "estimate");
    const json_t *causes = json_object_get(root, "causes");
    const json_t *item;
    size_t i;

    puts(string_at(root, "conclusion"));
    if (json_array_size(causes) > 0)
        printf("\nEstimated ms a scan, in one backend:\n%10s  in all\n%10s  for the visible rows\n",
               ms_at(pool, estimate, "scan_ms"), ms_at(pool, estimate, "visible_rows_ms"));
    json_array_foreach(causes, i, item)
        printf("%10s  %s%s%s%s\n", ms_at(pool, item, "ms"), string_at(item, "name"),
               json_is_true(json_object_get(item, "lasting")) ? "" : ", added to one scan only",
               i > 0 ? ": " : "", i > 0 ? string_at(item, "text") : "");
    json_array_foreach(json_object_get(root, "notes"), i, item)
        printf("%s%s\n", i == 0 ? "\n" : "", json_string_value(item));
}

static void print_count(struct pool *pool, const char *label, const json_t *object, const char *key,
                        const char *meaning)
{
    const json_int_t total = same_text(key, "total") ? 0 : integer_at(object, "total");

    if (json_is_null(json_object_get(object, key)))
        printf("%-18s %14s %5s  %s\n", label, "unknown", "", "needs the horizon, from capture.ini");
    else
        printf("%-18s %14s %5s  %s\n", label, count_at(pool, object, key),
               share(integer_at(object, key), total).text, meaning);
}

static void print_counts(struct pool *pool, const json_t *root)
{
    const json_t *pages = json_object_get(root, "pages");
    const json_t *lines = json_object_get(root, "line_pointers");

    printf("\nPostgreSQL %lld, %s from block %lld\n", integer_at(root, "postgres"),
           format_bytes((double)integer_at(pages, "total") * PAGE_BYTES).text,
           integer_at(pages, "first_block"));
    print_count(pool, "pages", pages, "total", "of 8 KiB");
    print_count(pool, "  all-visible", pages, "all_visible",
                "a scan tests none of its tuples, except on a standby");
    print_count(pool, "  empty", pages, "empty", "it holds no tuple");
    for (const struct trait_name *name = trait_names; name < trait_names + COUNT_OF(trait_names); name++)
        print_count(pool, name->label, json_object_get(root, "tuples"), name->key, name->meaning);
    printf("\n%-18s %s unused, %s redirect, %s dead\n", "other lines", count_at(pool, lines, "unused"),
           count_at(pool, lines, "redirect"), count_at(pool, lines, "dead"));
}

static void print_snapshot(struct pool *pool, const json_t *snapshot)
{
    printf("%-18s xmin %lld, xmax %lld, window %s\n", "snapshot", integer_at(snapshot, "xmin"),
           integer_at(snapshot, "xmax"), count_at(pool, snapshot, "window"));
    printf("%-18s %s in xip, %s in subxip, %s%s\n", "", count_at(pool, snapshot, "xip"),
           count_at(pool, snapshot, "subxip"),
           json_is_true(json_object_get(snapshot, "overflowed")) ? "overflowed" : "not overflowed",
           json_is_true(json_object_get(snapshot, "standby")) ? ", taken on a standby" : "");
}

static void print_log(struct pool *pool, const char *label, const json_t *use)
{
    if (integer_at(use, "lookups") > 0)
        printf("%-18s %s lookups on %s page%s; with %s buffers, %s file reads\n", label,
               count_at(pool, use, "lookups"), count_at(pool, use, "pages"), plural(integer_at(use, "pages")),
               count_at(pool, use, "buffers"), count_at(pool, use, "reads"));
}

/* Prints nothing if the ID is unknown. */
static void print_age(struct pool *pool, const char *label, const json_t *oldest, const char *id_key)
{
    if (json_is_null(json_object_get(oldest, id_key)))
        return;
    printf("%-18s %lld", label, integer_at(oldest, id_key));
    if (json_is_null(json_object_get(oldest, "age")))
        puts("; its age needs capture.ini");
    else
        printf(", age %s%s\n", integer_at(oldest, "age") < 0 ? "-" : "", count_at(pool, oldest, "age"));
}

static void print_room(struct pool *pool, const json_t *oldest, const char *key, const char *ids,
                       const char *limit)
{
    const json_t *room = json_object_get(oldest, "room");

    if (!json_is_null(room))
        printf("%-18s %s %s %s %s\n", "", count_at(pool, room, key), ids,
               integer_at(room, key) < 0 ? "PAST" : "before", limit);
}

/* Forced vacuum goes by the table's relfrozenxid, and the later limits by the whole cluster's oldest XID. */
static void print_ages(struct pool *pool, const json_t *root)
{
    const json_t *table = json_object_get(root, "relfrozenxid");
    const json_t *multixacts = json_object_get(root, "relminmxid");
    const json_t *cluster = json_object_get(root, "cluster_oldest_unfrozen");

    print_age(pool, "oldest XID here", json_object_get(root, "oldest_unfrozen"), "xid");
    print_age(pool, "relfrozenxid", table, "xid");
    print_room(pool, table, "vacuum", "XIDs", "a forced vacuum of this table");
    print_age(pool, "relminmxid", multixacts, "id");
    print_room(pool, multixacts, "vacuum", "multixacts", "a forced vacuum of this table");
    print_age(pool, "oldest in cluster", cluster, "xid");
    if (json_is_null(json_object_get(table, "room")))
        print_room(pool, cluster, "vacuum", "XIDs", "a forced vacuum of some table, at default settings");
    print_room(pool, cluster, "warn", "XIDs", "wraparound warnings");
    print_room(pool, cluster, "stop", "XIDs", "the point where writes are refused");
}

static void print_text(struct pool *pool, const json_t *root)
{
    print_diagnosis(pool, root);
    print_counts(pool, root);
    print_snapshot(pool, json_object_get(root, "snapshot"));
    for (enum log_kind log = 0; log < LOG_KINDS; log++)
        print_log(pool, log_names[log].label, json_object_get(root, log_names[log].key));
    print_ages(pool, root);
}

static bool inspect(const char *directory, bool as_json, struct error *err)
{
    struct capture capture;
    struct census census;
    struct pool pool = {0};

    if (!capture_open(&capture, directory, err))
        return false;
    json_t *root = census_take(&census, &capture, err) ? inspection_json(&pool, &capture, &census) : NULL;

    capture_close(&capture);
    if (root == NULL)
        return false;
    if (as_json) {
        json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        print_text(&pool, root);
    }
    json_decref(root);
    pool_free(&pool);
    return true;
}

bool command_inspect(int argc, const char **argv, struct error *err)
{
    int as_json = 0;
    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the same as JSON", NULL}, POPT_TABLEEND};
    struct arguments arguments;
    const bool done = arguments_parse(&arguments, argc, argv, options, "[OPTION...] CAPTURE", 1, 1, err) &&
                      inspect(arguments.values[0], as_json, err);

    arguments_free(&arguments);
    return done;
}
