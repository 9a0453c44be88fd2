/* Picks the structure that costs least over the lookups expected, its preparation included. */
#include "snapshot/parts.h"
#include "snapshot/rivals.h"

/* No structure repays so few lookups, and deciding would cost more than it could save. */
#define FEW_LOOKUPS 4u
/* So that one forgotten transaction cannot ask for a huge map. */
#define MAP_BYTES_MAX (1u << 20)

struct choice {
    const struct snapshot_kernel *kernel;
    float cost;
};

static void consider(struct choice *best, const struct snapshot_kernel *kernel, float cost)
{
    if (cost < best->cost)
        *best = (struct choice){kernel, cost};
}

/* Costs are rough nanoseconds; only their order matters. */
static NEVER_INLINE const struct snapshot_kernel *weigh(const struct snapshot_request *request)
{
    const uint32_t window_xids = snapshot_window(request->snapshot);
    const float window = (float)window_xids;
    const float listed = (float)listed_count(request->snapshot);
    const float lookups = (float)request->expected_lookups;
    const float climbing = request->snapshot->overflowed ? 3 * lookups : 0;
    const float resolving = request->snapshot->overflowed ? 0.2f * window : 0;
    const bool batched = !request->one_at_a_time && isa_preferred() != ISA_SCALAR;
    struct choice best = {PREFERRED_BUILD(snapshot_linear), lookups * (1 + listed / 80) + climbing};

    consider(&best, PREFERRED_BUILD(snapshot_cuckoo), 30 + 4 * listed + 0.9f * lookups + climbing);
    if (window_xids / 8 <= MAP_BYTES_MAX)
        consider(&best, PREFERRED_BUILD(snapshot_bitmap),
                 10 + window / 800 + listed + 0.6f * lookups + resolving);
    if (window_xids <= MAP_BYTES_MAX)
        consider(&best, PREFERRED_BUILD(snapshot_bytemap),
                 10 + window / 100 + listed / 2 + 0.3f * lookups + resolving);
    if (batched && PREFERRED_BUILD(snapshot_registers)->bytes(request) != SNAPSHOT_TOO_LARGE)
        consider(&best, PREFERRED_BUILD(snapshot_registers), 10 + listed + 0.1f * lookups + resolving);
    return best.kernel;
}

static inline const struct snapshot_kernel *choose(const struct snapshot_request *request)
{
    return request->expected_lookups <= FEW_LOOKUPS ? PREFERRED_BUILD(snapshot_linear) : weigh(request);
}

static size_t bytes(const struct snapshot_request *request)
{
    return choose(request)->bytes(request);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    choose(request)->prepare(prepared, request, memory);
}

const struct snapshot_kernel snapshot_auto = {{"auto", ISA_SCALAR}, bytes, prepare};
