/* visbench inspect: a capture's census. It is built once, as JSON, and the text is a view of that. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/inspect_advice.h"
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
    {TRAIT_ABORTED, "aborted", "  aborted", "its inserter rolled back or crashed"},
    {TRAIT_DELETED, "deleted", "  deleted", "its deleter or updater committed"},
    {TRAIT_DEAD, "dead", "  dead", "vacuum can remove it"},
    {TRAIT_HELD_BACK, "held_back", "  held back", "deleted, but vacuum must keep it for an old snapshot"},
};

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)count);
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

static json_t *log_json(struct log_use use)
{
    return json_pack("{so so so}", "pages", count_json(use.pages), "buffers",
                     count_json(SLRU_DEFAULT_BUFFERS), "reads", count_json(use.reads));
}

/* Room is the number of XIDs that may still be assigned; it is negative past a limit. */
static json_t *age_json(uint32_t oldest, uint32_t next_xid)
{
    if (!xid_is_normal(oldest) || !xid_is_normal(next_xid))
        return json_pack("{so sn sn}", "xid", xid_json(oldest), "age", "room");
    const json_int_t age = (int32_t)(next_xid - oldest);

    return json_pack("{so sI s{sI sI sI sI}}", "xid", xid_json(oldest), "age", age, "room", "vacuum",
                     DEFAULT_FREEZE_MAX_AGE - age, "warn",
                     xid_before_wraparound(oldest, WARN_MARGIN) - oldest - age, "stop",
                     xid_before_wraparound(oldest, XID_STOP_MARGIN) - oldest - age, "wrap",
                     xid_before_wraparound(oldest, 0) - oldest - age);
}

static json_t *census_json(const struct capture *capture, const struct census *census)
{
    const struct dataset *dataset = &capture->dataset;
    struct pool pool = {0};
    const struct advice advice = inspect_advise(&pool, dataset, census);
    json_t *causes = json_array();
    json_t *root = allocated(json_pack("{si}", "postgres", (int)capture->server_major));

    for (size_t i = 0; i < advice.count; i++)
        json_array_append_new(
            causes, json_pack("{ss ss}", "name", advice.causes[i].name, "text", advice.causes[i].text));
    json_object_set_new(root, "pages",
                        json_pack("{so so so so}", "total", count_json(dataset->page_count), "first_block",
                                  count_json(dataset->first_block), "all_visible",
                                  count_json(census->all_visible_pages), "empty",
                                  count_json(census->empty_pages)));
    json_object_set_new(root, "line_pointers",
                        json_pack("{so so so}", "unused", count_json(census->lines[LP_UNUSED]), "redirect",
                                  count_json(census->lines[LP_REDIRECT]), "dead",
                                  count_json(census->lines[LP_DEAD])));
    json_object_set_new(root, "tuples", tuples_json(dataset, census));
    json_object_set_new(root, "snapshot", snapshot_json(&dataset->snapshot));
    json_object_set_new(root, "clog", log_json(census->clog));
    json_object_set_new(root, "subtrans", log_json(census->subtrans));
    json_object_set_new(root, "next_xid", xid_json(dataset->next_xid));
    json_object_set_new(root, "horizon", xid_json(dataset->horizon));
    json_object_set_new(root, "oldest_unfrozen", age_json(census->oldest_unfrozen, dataset->next_xid));
    json_object_set_new(root, "cluster_oldest_unfrozen", age_json(dataset->oldest_xid, dataset->next_xid));
    json_object_set_new(root, "causes", causes);
    json_object_set_new(root, "conclusion", json_string(advice.conclusion));
    pool_free(&pool);
    return root;
}

static json_int_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static struct brief grouped(json_int_t value)
{
    return value > 0 && value < 100 ? format_count((double)value) : format_number((double)value);
}

static struct brief share(json_int_t part, json_int_t total)
{
    if (total == 0)
        return (struct brief){""};
    return part > 0 && part * 100 < total ? (struct brief){"<1%"}
                                          : format_percent((double)part / (double)total);
}

static void print_count(const char *label, const json_t *count, json_int_t total, const char *meaning)
{
    const json_int_t value = json_integer_value(count);

    if (json_is_null(count))
        printf("%-18s %14s %5s  %s\n", label, "unknown", "", "needs the horizon, from capture.ini");
    else
        printf("%-18s %14s %5s  %s\n", label, grouped(value).text, share(value, total).text, meaning);
}

static void print_counts(const json_t *root)
{
    const json_t *pages = json_object_get(root, "pages");
    const json_t *lines = json_object_get(root, "line_pointers");
    const json_t *tuples = json_object_get(root, "tuples");
    const json_int_t page_count = integer_at(pages, "total");

    printf("PostgreSQL %lld, %s from block %lld\n\n", integer_at(root, "postgres"),
           format_bytes((double)page_count * PAGE_BYTES).text, integer_at(pages, "first_block"));
    print_count("pages", json_object_get(pages, "total"), 0, "of 8 KiB");
    print_count("  all-visible", json_object_get(pages, "all_visible"), page_count,
                "a scan tests none of its tuples, except on a standby");
    print_count("  empty", json_object_get(pages, "empty"), page_count, "it holds no tuple");
    for (const struct trait_name *name = trait_names; name < trait_names + COUNT_OF(trait_names); name++)
        print_count(name->label, json_object_get(tuples, name->key),
                    name->trait == TRAIT_ANY ? 0 : integer_at(tuples, "total"), name->meaning);
    printf("\n%-18s %s unused, %s redirect, %s dead\n", "other lines",
           grouped(integer_at(lines, "unused")).text, grouped(integer_at(lines, "redirect")).text,
           grouped(integer_at(lines, "dead")).text);
}

static void print_snapshot(const json_t *snapshot)
{
    printf("%-18s xmin %lld, xmax %lld, window %s\n", "snapshot", integer_at(snapshot, "xmin"),
           integer_at(snapshot, "xmax"), grouped(integer_at(snapshot, "window")).text);
    printf("%-18s %s in xip, %s in subxip, %s%s\n", "", grouped(integer_at(snapshot, "xip")).text,
           grouped(integer_at(snapshot, "subxip")).text,
           json_is_true(json_object_get(snapshot, "overflowed")) ? "overflowed" : "not overflowed",
           json_is_true(json_object_get(snapshot, "standby")) ? ", taken on a standby" : "");
}

static void print_log(const char *label, const json_t *use)
{
    printf("%-18s %s touched, against %lld default buffers", label, grouped(integer_at(use, "pages")).text,
           integer_at(use, "buffers"));
    if (integer_at(use, "reads") > integer_at(use, "pages"))
        printf(": about %s reads from the file", grouped(integer_at(use, "reads")).text);
    putchar('\n');
}

static void print_room(const json_t *room, const char *key, const char *limit)
{
    const json_int_t left = integer_at(room, key);

    printf("%-18s %14s XIDs %s %s\n", "", grouped(llabs(left)).text, left < 0 ? "PAST" : "before", limit);
}

static void print_age(const char *label, const json_t *oldest)
{
    const json_t *room = json_object_get(oldest, "room");
    const json_int_t age = integer_at(oldest, "age");

    if (json_is_null(json_object_get(oldest, "xid"))) {
        printf("%-18s none\n", label);
    } else if (json_is_null(room)) {
        printf("%-18s XID %lld; its age needs next_xid, from capture.ini\n", label,
               integer_at(oldest, "xid"));
    } else {
        printf("%-18s XID %lld, age %s%s\n", label, integer_at(oldest, "xid"), age < 0 ? "-" : "",
               grouped(llabs(age)).text);
        print_room(room, "vacuum", "forced vacuum, at default settings");
        print_room(room, "warn", "wraparound warnings");
        print_room(room, "stop", "the point where writes are refused");
    }
}

static void print_census(const json_t *root)
{
    const json_t *cluster = json_object_get(root, "cluster_oldest_unfrozen");
    const json_t *causes = json_object_get(root, "causes");

    print_counts(root);
    print_snapshot(json_object_get(root, "snapshot"));
    print_log("clog pages", json_object_get(root, "clog"));
    print_log("pg_subtrans pages", json_object_get(root, "subtrans"));
    print_age("oldest unfrozen", json_object_get(root, "oldest_unfrozen"));
    if (!json_is_null(json_object_get(cluster, "xid")))
        print_age("  in the cluster", cluster);
    putchar('\n');
    for (size_t i = 1; i < json_array_size(causes); i++)
        printf("A lesser cause: %s.\n",
               json_string_value(json_object_get(json_array_get(causes, i), "text")));
    puts(json_string_value(json_object_get(root, "conclusion")));
}

static bool inspect(const char *directory, bool as_json, struct error *err)
{
    struct capture capture;
    struct census census;

    if (!capture_open(&capture, directory, err))
        return false;
    json_t *root = census_take(&census, &capture, err) ? census_json(&capture, &census) : NULL;

    capture_close(&capture);
    if (root == NULL)
        return false;
    if (as_json) {
        json_dumpf(root, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_census(root);
    }
    json_decref(root);
    return true;
}

bool command_inspect(int argc, const char **argv, struct error *err)
{
    int as_json = 0;
    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the census as JSON", NULL}, POPT_TABLEEND};
    struct arguments arguments;
    const bool done = arguments_parse(&arguments, argc, argv, options, "[OPTION...] CAPTURE", 1, 1, err) &&
                      inspect(arguments.values[0], as_json, err);

    arguments_free(&arguments);
    return done;
}
