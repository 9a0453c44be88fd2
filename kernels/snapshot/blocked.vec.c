/*
 * A search tree whose nodes are cache lines of 16 keys, each settled by vector compares.
 * The leaves are the sorted array; a key above them is the largest in the node that it leads to.
 */
#include "snapshot/parts_vec.h"
#include "snapshot/sorted.h"

#define NODE_KEYS 16u
#define LEVELS_MAX 7u
#define PAST_ALL_KEYS ((uint32_t)INT32_MAX)

/* The words at the start of the memory: where each level begins, leaves first. */
#define DIRECTORY_WORDS NODE_KEYS

ALWAYS_INLINE size_t keys_below(const uint32_t *node, vec key)
{
    size_t count = 0;

    for (size_t i = 0; i < NODE_KEYS; i += vec_lanes())
        count += mask_count(vec_less_signed(mask_first(NODE_KEYS - i), vec_load(node + i), key));
    return count;
}

ALWAYS_INLINE bool listed(const struct prepared_snapshot *prepared, uint32_t offset)
{
    const uint32_t *words = prepared->table;
    const vec key = vec_splat(offset);
    size_t at = 0;

    for (size_t level = prepared->size; level-- > 0;)
        at = at * NODE_KEYS + keys_below(words + words[level] + at * NODE_KEYS, key);
    return words[DIRECTORY_WORDS + at] == offset;
}

static inline uint8_t lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return lookup_with(listed, prepared, xid);
}

DEFINE_BATCH_LOOKUP(lookup, lookup_one)

/* The inner levels reuse the sort's scratch space. */
static size_t bytes(const struct snapshot_request *request)
{
    return sorted_bytes(request) +
           (DIRECTORY_WORDS + LEVELS_MAX * NODE_KEYS + VEC_LANES_MAX) * sizeof(uint32_t);
}

/* Every level ends in PAST_ALL_KEYS, so a search never walks off it. Returns the padded length. */
static size_t pad_level(uint32_t *level, size_t count)
{
    do
        level[count++] = PAST_ALL_KEYS;
    while (count % NODE_KEYS != 0);
    return count;
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    uint32_t *words = memory;
    uint32_t *level = words + DIRECTORY_WORDS;
    uint32_t levels = 0;

    prepare_sorted(prepared, request, level);
    for (size_t length = pad_level(level, prepared->size);;) {
        const size_t full_nodes = length / NODE_KEYS - 1;

        words[levels++] = (uint32_t)(level - words);
        if (full_nodes == 0)
            break;
        for (size_t node = 0; node < full_nodes; node++)
            level[length + node] = level[node * NODE_KEYS + NODE_KEYS - 1];
        level += length;
        length = pad_level(level, full_nodes);
    }
    prepared->table = words;
    prepared->size = levels;
    prepare_listed(prepared, request, lookup, lookup_one);
}

const struct snapshot_kernel VEC_SYMBOL(snapshot_blocked) = {VEC_KERNEL_ID("binary-blocked"), bytes, prepare};
