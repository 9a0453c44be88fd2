/* The vacuum rule in vector form, a tuple a lane. Rare tuples go to the scalar rule afterwards. */
#include "page/quick_states_vec.h"
#include "page/states_vec.h"
#include "page/tuples_vec.h"
#include "vacuum/inlined.h"
#include "vacuum/rivals.h"

/* Sorts the unhinted lanes into committed and running; the rest aborted, or join *rare. near is an XID that
 * theirs may follow closely, or XID_INVALID. */
ALWAYS_INLINE void resolve(struct state_lookup *lookup, uint32_t near, vec xids, vmask unhinted,
                           vmask *committed, vmask *running, vmask *rare)
{
    *committed = *running = unhinted;
    if (LIKELY(!mask_any(unhinted)))
        return;
    const struct scan *scan = lookup->scan;
    vmask unsure = unhinted;
    vec states = vec_splat(STATE_UNKNOWN);

    /* One permute will do for the newest XIDs, or for neighbours. */
    if (has_quick_states(scan) && near == XID_INVALID && window_fits_registers(scan)) {
        states = vec_register_states(scan, xids);
        unsure = vec_is(unhinted, states, STATE_UNKNOWN);
    } else if (has_quick_states(scan) && near != XID_INVALID) {
        states = vec_sliding_states(scan, near, xids, unhinted, &unsure);
    }
    if (UNLIKELY(mask_any(unsure)))
        states = vec_xid_states(lookup, xids, mask_first(0), unhinted, &unsure);
    *committed = vec_is(unhinted, states, STATE_COMMITTED);
    *running = vec_is(unhinted, states, STATE_RUNNING);
    *rare = mask_or(mask_or(*rare, unsure), vec_is(unhinted, states, STATE_UNKNOWN));
    /* To vacuum, a savepoint that rolled back has ended although its parent runs. */
    if (lookup->scan->reader.snapshot->overflowed)
        *rare = mask_or(*rare, *running);
}

ALWAYS_INLINE vmask vec_wraps_before(vec xids, uint32_t limit)
{
    return vec_less_signed(ALL_LANES, vec_minus(xids, limit), vec_splat(0));
}

ALWAYS_INLINE vec classify(struct state_lookup *lookup, struct vacuum_cutoffs cutoffs, uint32_t first_xmin,
                           vec xmin, vec xmax, vec infomask, vmask normal, vmask *rare)
{
    const vmask unhinted_xmin = vec_has_none(normal, infomask, HEAP_XMIN_FROZEN);
    vmask committed, inserting, deleting;

    *rare = vec_has_any(unhinted_xmin, infomask, HEAP_MOVED);
    resolve(lookup, first_xmin, xmin, unhinted_xmin, &committed, &inserting, rare);

    const vmask inserted = mask_or(committed, vec_has_any(normal, infomask, HEAP_XMIN_COMMITTED));
    const vmask has_xmax = vec_may_have_deleter(infomask, inserted);
    const vmask unusual = vec_unusual_xmax(infomask, has_xmax);
    const vmask plain_xmax = mask_without(has_xmax, unusual);
    const vmask unhinted_xmax = vec_has_none(plain_xmax, infomask, HEAP_XMAX_COMMITTED);

    *rare = mask_or(*rare, unusual);
    resolve(lookup, XID_INVALID, xmax, unhinted_xmax, &committed, &deleting, rare);

    const vmask deleted = mask_or(committed, mask_without(plain_xmax, unhinted_xmax));
    const vmask past_horizon =
        mask_or(vec_wraps_before(xmax, cutoffs.horizon), vec_below(ALL_LANES, xmax, XID_FIRST_NORMAL));
    const vmask stays = mask_without(inserted, mask_and(deleted, past_horizon));
    const vmask old_xmin = mask_without(vec_wraps_before(xmin, cutoffs.freeze_limit),
                                        vec_below(ALL_LANES, xmin, XID_FIRST_NORMAL));
    const vmask freezable = vec_has_none(mask_and(stays, old_xmin), infomask, HEAP_XMIN_INVALID);
    vec class = vec_keep(stays, vec_select(deleted, vec_splat(VACUUM_RECENTLY_DEAD), vec_splat(VACUUM_LIVE)));

    _Static_assert(VACUUM_DEAD == 0, "vec_keep() leaves 0");
    class = vec_select(inserting, vec_splat(VACUUM_INSERT_IN_PROGRESS), class);
    class = vec_select(deleting, vec_splat(VACUUM_DELETE_IN_PROGRESS), class);
    return vec_select(normal, vec_or(class, vec_where(freezable, VACUUM_FREEZABLE)),
                      vec_splat(VACUUM_NO_TUPLE));
}

static int classify_page(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                         uint8_t *restrict answers, struct fault *fault)
{
    const size_t count = page_line_count(page);
    const struct scan copy = *scan; /* which no store can seem to change */
    struct state_lookup lookup = state_lookup_of(&copy);
    _Alignas(64) uint32_t offsets[PAGE_LINES_ROOM];
    uint16_t rare_indexes[PAGE_LINES_ROOM];
    size_t rare_count = 0;

    if (!find_tuples(page, 0, count, offsets))
        return vacuum_inlined.classify(scan, cutoffs, page, answers, fault);
    for (size_t first = 0; first < count; first += vec_lanes()) {
        vec xmin, xmax, infomask;
        vmask rare;

        vec_load_headers(page, offsets + first, &xmin, &xmax, &infomask);
        vec_store_bytes(answers + first, classify(&lookup, cutoffs, tuple_xmin(page + offsets[first]), xmin,
                                                  xmax, infomask, vec_has_tuple(offsets + first), &rare));
        if (UNLIKELY(mask_any(rare))) {
            mask_store_numbers(rare_indexes + rare_count, (unsigned)first, rare);
            rare_count += mask_count(rare);
        }
    }
    for (size_t i = 0; i < rare_count; i++) {
        const size_t index = rare_indexes[i];

        answers[index] = tuple_classify_tuned(&scan->reader, cutoffs, page + offsets[index], fault);
        if (fault->kind != FAULT_NONE) {
            fault->line = (uint16_t)(index + 1);
            return -1;
        }
    }
    return (int)count;
}

const struct vacuum_kernel VEC_SYMBOL(vacuum_masked) = {VEC_KERNEL_ID("masked"), &scan_by_subtrans,
                                                        classify_page};
