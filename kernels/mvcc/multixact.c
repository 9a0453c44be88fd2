#include "mvcc/multixact.h"

#include "base/bytes.h"
#include "mvcc/xid.h"

static const uint8_t *offset_entry(const struct multixacts *multis, uint32_t multi)
{
    const uint8_t *page = slru_page(&multis->offsets, multi / MULTI_OFFSETS_PER_PAGE);

    return page == NULL ? NULL : page + multi % MULTI_OFFSETS_PER_PAGE * 4;
}

struct member_cursor multi_members(const struct multixacts *multis, uint32_t multi, struct fault *fault)
{
    const struct member_cursor empty = {.count_known = true};
    const uint8_t *entry = offset_entry(multis, multi);

    if (entry == NULL) {
        fault_raise(fault, FAULT_OFFSETS_MISSING, multi);
        return empty;
    }
    const uint32_t first = load_u32(entry);
    const uint32_t following = multi_next_id(multi);
    const uint8_t *following_entry = offset_entry(multis, following);
    uint32_t end = following_entry == NULL ? 0 : load_u32(following_entry);

    /* Older minor releases leave the entry after the newest multixact unwritten. */
    if (end == 0 && following == multis->next_id)
        end = multis->next_offset;
    if (multi < MULTI_FIRST_ID || first == 0 || (end != 0 && end - first > MULTI_MEMBERS_MAX)) {
        fault_raise(fault, FAULT_MULTI_UNWRITTEN, multi);
        return empty;
    }
    return (struct member_cursor){.members = &multis->members,
                                  .first = first,
                                  .next = first,
                                  .count = end != 0 ? end - first : MULTI_MEMBERS_MAX,
                                  .count_known = end != 0};
}

bool multi_next_member(struct member_cursor *cursor, struct multi_member *member, struct fault *fault)
{
    while (cursor->next - cursor->first < cursor->count) {
        const uint32_t index = cursor->next++;
        const struct member_position at = multi_member_locate(index);
        const uint8_t *page = slru_page(cursor->members, at.page);

        if (page == NULL) {
            if (cursor->count_known || index == cursor->first)
                fault_raise(fault, FAULT_MEMBERS_MISSING, index);
            return false;
        }
        *member = (struct multi_member){load_u32(page + at.xid_byte), page[at.status_byte]};
        if (member->status > MEMBER_UPDATE) {
            fault_raise(fault, FAULT_MEMBERS_INVALID, cursor->first);
            return false;
        }
        if (member->xid != XID_INVALID)
            return true;
        /* Slot 0 stays empty when the index wraps; any other empty slot ends an open list. */
        if (!cursor->count_known && index != 0)
            return false;
    }
    return false;
}

__attribute__((flatten)) uint32_t multi_updater(const struct multixacts *multis, uint32_t multi,
                                                struct fault *fault)
{
    struct member_cursor cursor = multi_members(multis, multi, fault);
    struct multi_member member;

    while (multi_next_member(&cursor, &member, fault))
        if (member.status >= MEMBER_NO_KEY_UPDATE)
            return member.xid;
    fault_raise(fault, FAULT_MEMBERS_INVALID, cursor.first);
    return XID_INVALID;
}

#define BATCH_MULTIS 128u

/* A multixact's entry and the next one as a single word, or 0 unless both are in one segment. */
static inline uint64_t entry_pair(const struct slru *offsets, uint32_t multi)
{
    const uint32_t number = multi / (SLRU_SEGMENT_BYTES / 4), within = multi % (SLRU_SEGMENT_BYTES / 4);

    if (UNLIKELY(number >= offsets->segment_count ||
                 within + 1 >= offsets->segments[number].page_count * MULTI_OFFSETS_PER_PAGE ||
                 multi < MULTI_FIRST_ID))
        return 0;
    return load_u64(offsets->segments[number].data + (size_t)within * 4);
}

/* Where a list of members starts, if its first two groups are on one page. */
struct list_start {
    const uint8_t *groups; /* NULL if not */
    uint32_t slot;         /* of the first member, within its group */
    uint32_t count;
};

static inline struct list_start find_list(const struct slru *members, uint64_t entries)
{
    const uint32_t first = (uint32_t)entries, within = first % MULTI_MEMBERS_PER_PAGE;
    const uint8_t *page = slru_page(members, first / MULTI_MEMBERS_PER_PAGE);
    const uint64_t count = (entries >> 32) - first;

    if (UNLIKELY(page == NULL || first == 0 || count > MULTI_MEMBERS_MAX ||
                 within >= MULTI_MEMBERS_PER_PAGE - 4))
        return (struct list_start){0};
    return (struct list_start){page + within / 4 * MULTI_GROUP_BYTES, within % 4, (uint32_t)count};
}

/* The updater, found with no loop, if it is in those two groups. Otherwise XID_INVALID. */
static inline uint32_t early_updater(struct list_start list)
{
    const uint64_t statuses =
        (load_u32(list.groups) | (uint64_t)load_u32(list.groups + MULTI_GROUP_BYTES) << 32) >> list.slot * 8;
    /* Every status that only locks is below 4. With no updater, this finds a byte that is not one. */
    const unsigned shift = (unsigned)__builtin_ctzll((statuses & 0xFCFCFCFCFCFCFCFCu) | 1ull << 63) & ~7u;
    const unsigned slot = list.slot + shift / 8;

    if (UNLIKELY(shift / 8 >= list.count || (statuses >> shift & 0xFE) != MEMBER_NO_KEY_UPDATE))
        return XID_INVALID;
    return load_u32(list.groups + 4 + (size_t)(slot + slot / 4) * 4);
}

/* Each step has a loop of its own, so that many cache misses overlap. */
void multis_to_updaters(const struct multixacts *multis, uint32_t *restrict ids, size_t count)
{
    const struct slru offsets = multis->offsets, members = multis->members;

    for (size_t done = 0; done < count; done += BATCH_MULTIS, ids += BATCH_MULTIS) {
        const size_t length = min_u64(count - done, BATCH_MULTIS);
        uint64_t entries[BATCH_MULTIS];
        struct list_start lists[BATCH_MULTIS];

        for (size_t i = 0; i < length; i++)
            entries[i] = entry_pair(&offsets, ids[i]);
        for (size_t i = 0; i < length; i++) {
            lists[i] = find_list(&members, entries[i]);
            __builtin_prefetch(lists[i].groups);
        }
        for (size_t i = 0; i < length; i++) {
            const uint32_t updater = LIKELY(lists[i].groups != NULL) ? early_updater(lists[i]) : XID_INVALID;

            ids[i] =
                LIKELY(updater != XID_INVALID) ? updater : multi_updater(multis, ids[i], &(struct fault){0});
        }
    }
}

void multis_prefetch(const struct multixacts *multis, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(offset_entry(multis, ids[i]));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = offset_entry(multis, ids[i]);
        const struct member_position at = multi_member_locate(entry == NULL ? 0 : load_u32(entry));
        const uint8_t *page = slru_page(&multis->members, at.page);

        if (page != NULL)
            __builtin_prefetch(page + at.xid_byte);
    }
}
