/* Picks the structure that costs least over the lookups expected, its preparation included. */
#include "snapshot/parts.h"

EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_linear)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_cuckoo)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_bitmap)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_bytemap)
EACH_ISA(DECLARE_SNAPSHOT_KERNEL, snapshot_registers)

/* So that one forgotten transaction cannot ask for a huge map. */
#define MAP_BYTES_MAX (16u << 20)
/* AVX2's permutes beat plain loads only this far; by estimate, Arm's never do. */
#define NARROW_WINDOW 1024u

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
static NEVER_INLINE const struct snapshot_kernel *weigh(const struct snapshot_request *request)
{
    const uint32_t window = snapshot_window(request->snapshot);
    const float listed = (float)listed_count(request->snapshot);
    const float lookups = (float)request->expected_lookups;
    const float climbing = request->snapshot->overflowed ? 5 * lookups : 0;
    const float mapping = 8 + 0.4f * listed + (request->snapshot->overflowed ? 0.2f * (float)window : 0);
    const bool gathers = cpu_gathers() != GATHERS_SLOW;
    const float per_load = request->one_at_a_time || !gathers ? 0.6f : 0.3f;
    struct choice best = {PREFERRED_BUILD(snapshot_linear), lookups * (0.8f + listed / 60) + climbing};

    consider(&best, gathers ? PREFERRED_BUILD(snapshot_cuckoo) : &snapshot_cuckoo_scalar,
             10 + 1.2f * listed + (per_load + 0.3f) * lookups + climbing);
    if (window / 8 <= MAP_BYTES_MAX)
        consider(&best, gathers ? PREFERRED_BUILD(snapshot_bitmap) : &snapshot_bitmap_scalar,
                 mapping + (float)window / 1200 + (per_load + distance(window / 8)) * lookups);
    if (window <= MAP_BYTES_MAX)
        consider(&best, PREFERRED_BUILD(snapshot_bytemap),
                 mapping + (float)window / 150 + (0.22f + distance(window)) * lookups);
    return best.kernel;
}

/* The usual cases are settled first, since with few lookups even weighing costs too much. */
static inline const struct snapshot_kernel *choose(const struct snapshot_request *request)
{
    const struct snapshot *snapshot = request->snapshot;
    const struct snapshot_kernel *registers = PREFERRED_BUILD(snapshot_registers);

    if (request->expected_lookups < 10 || (request->expected_lookups < 22 && listed_count(snapshot) > 8))
        return PREFERRED_BUILD(snapshot_linear);
    if (request->one_at_a_time || (isa_preferred() != ISA_AVX512 && isa_preferred() != ISA_AVX2) ||
        (snapshot->overflowed && request->expected_lookups < snapshot_window(snapshot) / 32))
        return weigh(request);
    if (snapshot_window(snapshot) <= NARROW_WINDOW)
        return registers;
    return isa_preferred() == ISA_AVX512 && registers->bytes(request) != SNAPSHOT_TOO_LARGE ? registers
                                                                                            : weigh(request);
}

static size_t bytes(const struct snapshot_request *request)
{
    return choose(request)->bytes(request);
}

static void prepare(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    choose(request)->prepare(prepared, request, memory);
}

const struct snapshot_kernel snapshot_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), bytes, prepare};
