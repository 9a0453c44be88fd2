#include "page/scan.h"

#include "page/deleter_prefetch.h"
#include "snapshot/window_map.h"

/* How many XIDs of window are worth a bit each, for every tuple expected. Clearing bits is cheap; */
#define WINDOW_PER_TUPLE 1024u
/* reading pg_subtrans is less so. */
#define OVERFLOWED_WINDOW_PER_TUPLE 16u
#define EXACT_WINDOW_MAX (1u << 27)
#define FOLDED_BITS_PER_XID 256u

static bool affords_exact(const struct scan_request *request)
{
    const struct snapshot *snapshot = request->reader.snapshot;
    const uint32_t window = snapshot_window(snapshot);
    const uint32_t per_tuple = snapshot->overflowed ? OVERFLOWED_WINDOW_PER_TUPLE : WINDOW_PER_TUPLE;

    return window <= EXACT_WINDOW_MAX && window / per_tuple <= request->expected_tuples;
}

static uint32_t filter_words(const struct scan_request *request)
{
    const struct snapshot *snapshot = request->reader.snapshot;
    const uint64_t folded_bits = min_u64(listed_count(snapshot) * FOLDED_BITS_PER_XID, EXACT_WINDOW_MAX);

    if (affords_exact(request))
        return (uint32_t)round_up(bitmap_words(snapshot_window(snapshot)), 64 / sizeof(uint32_t));
    return 1u << log2_ceil(max_u64(snapshot->overflowed ? 0 : folded_bits / 32, BITMAP_WORDS_MIN));
}

static struct snapshot_request lookup_request(const struct scan_request *request)
{
    /* Few tuples get past a folded filter, and none should get past an exact one. */
    const uint64_t share = request->reader.snapshot->overflowed ? 1 : 16;

    return (struct snapshot_request){
        .snapshot = request->reader.snapshot,
        .subtrans = &request->reader.logs->subtrans,
        .expected_lookups = affords_exact(request) ? 0 : request->expected_tuples / share,
        .one_at_a_time = true,
    };
}

static size_t plain_bytes(const struct scan_request *request)
{
    (void)request;
    return 0;
}

static void prepare_plain(struct scan *scan, const struct scan_request *request, void *memory)
{
    (void)memory;
    scan->reader = request->reader;
    scan->filter.words = NULL;
    scan->thread_state = request->thread_state;
}

const struct scan_setup scan_plain = {plain_bytes, prepare_plain};

static size_t filtered_bytes(const struct scan_request *request)
{
    const struct snapshot_request lookups = lookup_request(request);

    return filter_words(request) * sizeof(uint32_t) + snapshot_auto.bytes(&lookups);
}

struct folding {
    uint32_t *words;
    uint32_t fold;
};

static inline void set_folded(void *target, uint32_t offset)
{
    const struct folding *folding = target;

    bitmap_set(folding->words, offset & folding->fold);
}

static void prepare_filtered(struct scan *scan, const struct scan_request *request, void *memory)
{
    prepare_plain(scan, request, memory);

    const struct snapshot *snapshot = request->reader.snapshot;
    const struct snapshot_request lookups = lookup_request(request);
    const uint32_t word_count = filter_words(request);
    const bool exact = affords_exact(request) && bitmap_fill(memory, &lookups);
    struct folding folding = {memory, affords_exact(request) ? UINT32_MAX : word_count * 32 - 1};

    scan->filter = (struct running_filter){
        memory, word_count, folding.fold, snapshot->xmin, snapshot_window(snapshot), exact};
    if (exact)
        return;
    /* Until pg_subtrans has been read, any XID in an overflowed window may be running. */
    memset(memory, snapshot->overflowed ? 0xFF : 0, word_count * sizeof(uint32_t));
    each_listed(snapshot, set_folded, &folding);
    snapshot_auto.prepare(&scan->confirmer, &lookups, folding.words + word_count);
}

const struct scan_setup scan_filtered = {filtered_bytes, prepare_filtered};

void scan_prefetch_deleters(const struct scan *scan, const uint8_t *page)
{
    const struct running_filter *filter = &scan->filter;
    uint32_t xids[PAGE_LINES_MAX];

    for (size_t i = prefetch_deleters(scan->reader.logs, page, xids); i-- > 0;)
        if (xids[i] - filter->xmin < filter->window)
            __builtin_prefetch(filter->words + ((xids[i] - filter->xmin) & filter->fold) / 32);
}
