/* Picks the structure that costs least over the lookups expected, its preparation included. */
#include "snapshot/window_map.h"

EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_linear)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_cuckoo)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_bitmap)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_bytemap)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_registers)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_clog_first)

/* So that one forgotten transaction cannot ask for a huge map. */
#define MAP_BYTES_MAX (16u << 20)
/* AVX2's permutes beat plain loads only this far; by estimate, Arm's never do. */
#define NARROW_WINDOW 1024u
#define CLIMB_NS 7.0f
#define BATCHED_CLIMB_NS 4.5f
#define USUAL_BATCH_XIDS 256

struct choice {
    const struct snapshot_kernel *kernel;
    float cost;
};

static void consider(struct choice *best, const struct snapshot_kernel *kernel, float cost)
{
    if (cost < best->cost)
        *best = (struct choice){kernel, cost};
}

/* The extra cost of reading a table that outgrows the nearer caches. */
static float distance(uint32_t bytes)
{
    return (float)bytes / (8u << 20) + (bytes > 64u << 10 ? 0.03f : 0);
}

/* Costs are rough nanoseconds, from the snapshot suite's sweeps; only their order matters. */
static NEVER_INLINE struct choice weigh(const struct snapshot_request *request)
{
    const uint32_t window = snapshot_window(request->snapshot);
    const float listed = (float)listed_count(request->snapshot);
    const float lookups = (float)request->expected_lookups;
    const float climbing =
        request->snapshot->overflowed ? (request->one_at_a_time ? CLIMB_NS : BATCHED_CLIMB_NS) * lookups : 0;
    const float resolving = request->snapshot->overflowed && !request->logs->subtrans_grows
                                ? RESOLVE_NS * (float)window
                                : climbing;
    const float mapping = 8 + 0.4f * listed + resolving;
    const bool gathers = cpu_gathers() != GATHERS_SLOW;
    const float per_load = request->one_at_a_time || !gathers ? 0.6f : 0.3f;
    struct choice best = {PREFERRED_BUILD(snapshot_linear), lookups * (0.8f + listed / 60) + climbing};

    consider(&best, PREFERRED_BUILD(snapshot_cuckoo),
             10 + 1.2f * listed + (per_load + 0.3f) * lookups + climbing);
    if (window / 8 <= MAP_BYTES_MAX)
        consider(&best, gathers ? PREFERRED_BUILD(snapshot_bitmap) : &snapshot_bitmap_scalar,
                 mapping + (float)window / 1200 + (per_load + distance(window / 8)) * lookups);
    if (window <= MAP_BYTES_MAX)
        consider(&best, PREFERRED_BUILD(snapshot_bytemap),
                 mapping + (float)window / 150 + (0.22f + distance(window)) * lookups);
    return best;
}

static inline bool repays_nothing(const struct snapshot_request *request)
{
    return request->expected_lookups < 10 ||
           (request->expected_lookups < 22 && listed_count(request->snapshot) > 8);
}

/* Leaves out clog-first. The usual cases are settled first, since with few lookups even weighing costs too
 * much. */
static inline const struct snapshot_kernel *choose(const struct snapshot_request *request)
{
    const struct snapshot *snapshot = request->snapshot;
    const struct snapshot_kernel *registers = PREFERRED_BUILD(snapshot_registers);

    if (request->one_at_a_time || (isa_preferred() != ISA_AVX512 && isa_preferred() != ISA_AVX2) ||
        (snapshot->overflowed && request->expected_lookups < snapshot_window(snapshot)))
        return weigh(request).kernel;
    if (snapshot_window(snapshot) <= NARROW_WINDOW)
        return registers;
    return isa_preferred() == ISA_AVX512 && registers->bytes(request) != SNAPSHOT_TOO_LARGE
               ? registers
               : weigh(request).kernel;
}

/* Each call reads the status of the listed XIDs that are open, and a share of its XIDs still climb. */
static bool clog_first_costs_less(const struct snapshot_request *request, float unsettled, uint32_t open)
{
    const float confirming = (float)open / (request->one_at_a_time ? 1 : USUAL_BATCH_XIDS);
    const float each =
        confirming + (request->one_at_a_time ? 4 + unsettled * CLIMB_NS
                                             : 1.6f * (1 - unsettled) + unsettled * BATCHED_CLIMB_NS);

    return 20 + 3 * (float)listed_count(request->snapshot) + each * (float)request->expected_lookups <
           weigh(request).cost;
}

/* Statuses may change between bytes() and prepare(), so this assumes the best of them. */
static inline bool may_try_clog_first(const struct snapshot_request *request)
{
    return commit_bound_applies(request->snapshot, request->logs) && clog_first_costs_less(request, 0, 0);
}

static size_t bytes(const struct snapshot_request *request)
{
    if (repays_nothing(request))
        return 0;
    return max_u64(choose(request)->bytes(request),
                   may_try_clog_first(request) ? PREFERRED_BUILD(snapshot_clog_first)->bytes(request) : 0);
}

static NEVER_INLINE void prepare_cheapest(struct prepared_snapshot *prepared,
                                          const struct snapshot_request *request, void *memory)
{
    if (may_try_clog_first(request)) {
        PREFERRED_BUILD(snapshot_clog_first)->prepare(prepared, request, memory);
        if (clog_first_costs_less(request, commit_bound_unsettled(prepared->bound, prepared->window),
                                  prepared->bound->count))
            return;
    }
    choose(request)->prepare(prepared, request, memory);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    if (repays_nothing(request))
        PREFERRED_BUILD(snapshot_linear)->prepare(prepared, request, memory);
    else
        prepare_cheapest(prepared, request, memory);
}

const struct snapshot_kernel snapshot_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), bytes, prepare};
