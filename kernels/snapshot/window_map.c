#include "snapshot/window_map.h"

static inline void inherit_bit(void *map, uint32_t offset, uint32_t parent_offset)
{
    uint32_t *words = map;
    const uint32_t running = parent_offset != NO_OFFSET && bitmap_has(words, parent_offset);

    words[offset / 32] = (words[offset / 32] & ~(1u << offset % 32)) | running << offset % 32;
}

static void fill_listed(uint32_t *words, const struct snapshot *snapshot)
{
    memset(words, 0, bitmap_words(snapshot_window(snapshot)) * sizeof *words);
    each_listed(snapshot, bitmap_set, words);
}

bool bitmap_fill(uint32_t *words, const struct snapshot_request *request)
{
    fill_listed(words, request->snapshot);
    if (!request->snapshot->overflowed || resolve_subxids(request, inherit_bit, words))
        return true;
    fill_listed(words, request->snapshot);
    return false;
}

void prepare_bitmap(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory,
                    snapshot_lookup_fn *lookup, snapshot_lookup_one_fn *lookup_one)
{
    prepared->table = memory;
    prepare_complete(prepared, request, lookup, lookup_one);
    if (!bitmap_fill(memory, request))
        climb_before_lookups(prepared);
}
