/* Maps with an entry for every XID in the window, which lets sub-XIDs be resolved once, not at each lookup.
 */
#pragma once

#include "base/bytes.h"
#include "mvcc/subtrans.h"
#include "snapshot/parts.h"

/* The time that resolve_subxids() takes for each XID of the window, if an eighth of them are sub-XIDs. */
#define RESOLVE_NS 0.7f
/* Most XIDs have no parent, so they are passed over in runs of this many. */
#define PARENTLESS_RUN 32u

/*
 * Lists the entries of a pg_subtrans page that have a parent, in the runs that cover first to end. A branch
 * for each entry would be mispredicted about once for each sub-XID.
 */
static inline size_t find_children(const uint8_t *page, uint32_t first, uint32_t end, uint16_t *children)
{
    size_t count = 0;

    for (size_t run = (size_t)(first / PARENTLESS_RUN) * PARENTLESS_RUN; run < end; run += PARENTLESS_RUN) {
        uint64_t parents = 0;

#pragma GCC unroll 16
        for (size_t i = 0; i < PARENTLESS_RUN; i += 2)
            parents |= load_u64(page + (run + i) * 4);
        if (parents == 0)
            continue;
#pragma GCC unroll 32
        for (size_t i = 0; i < PARENTLESS_RUN; i++) {
            children[count] = (uint16_t)(run + i);
            count += load_u32(page + (run + i) * 4) != XID_INVALID;
        }
    }
    return count;
}

/*
 * Gives each sub-XID its parent's entry, or with a parent before xmin, NO_OFFSET's. Parents come first, so
 * one pass does it. False if pg_subtrans is short, corrupt or still growing; the map is then half done.
 */
ALWAYS_INLINE bool resolve_subxids(const struct snapshot_request *request,
                                   void (*inherit)(void *map, uint32_t offset, uint32_t parent_offset),
                                   void *map)
{
    const uint32_t xmin = request->snapshot->xmin;
    const uint32_t window = snapshot_window(request->snapshot);
    uint16_t children[SUBTRANS_XIDS_PER_PAGE];

    if (request->logs->subtrans_grows)
        return false;
    for (uint32_t offset = 0; offset < window;) {
        const uint8_t *page = slru_page(&request->logs->subtrans, (xmin + offset) / SUBTRANS_XIDS_PER_PAGE);
        const uint32_t first = (xmin + offset) % SUBTRANS_XIDS_PER_PAGE;
        const uint32_t end = (uint32_t)min_u64(SUBTRANS_XIDS_PER_PAGE, (uint64_t)first + window - offset);

        if (page == NULL)
            return false;
        for (size_t n = 0, count = find_children(page, first, end, children); n < count; n++) {
            const uint32_t child = offset + children[n] - first;
            const uint32_t parent = load_u32(page + (size_t)children[n] * 4);

            if (children[n] - first >= end - first)
                continue;
            if (!subtrans_can_be_parent(parent, xmin + child))
                return false;
            inherit(map, child, parent - xmin < window ? parent - xmin : NO_OFFSET);
        }
        offset += end - first;
    }
    return true;
}

/* The most words that a vector permute reads at once, on any instruction set. */
#define BITMAP_WORDS_MIN 64u

/* Words for a bit an XID and one clear bit after them. */
static inline uint32_t bitmap_words(uint32_t window)
{
    return (uint32_t)max_u64(window / 32 + 1, BITMAP_WORDS_MIN);
}

ALWAYS_INLINE bool bitmap_has(const uint32_t *words, uint32_t offset)
{
    return words[offset / 32] >> offset % 32 & 1;
}

ALWAYS_INLINE void bitmap_set(void *words, uint32_t offset)
{
    ((uint32_t *)words)[offset / 32] |= 1u << offset % 32;
}

/*
 * Sets the bit of every running XID in bitmap_words() words. False if sub-XIDs could not be resolved:
 * then only the listed XIDs are set.
 */
bool bitmap_fill(uint32_t *words, const struct snapshot_request *request);

/* Prepares a kernel whose table is such a bitmap. */
void prepare_bitmap(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory,
                    snapshot_lookup_fn *lookup, snapshot_lookup_one_fn *lookup_one);

static inline uint8_t bitmap_lookup_one(const struct prepared_snapshot *prepared, uint32_t xid)
{
    return bitmap_has(prepared->table, (uint32_t)min_u64(xid - prepared->xmin, prepared->window)) |
           after_window(prepared, xid);
}
