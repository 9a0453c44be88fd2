/* Seeded logs and snapshots with every oddity that the rules allow, for holding kernels against the
 * reference. */
#pragma once

#include "base/random.h"
#include "model/backend.h"
#include "mvcc/reader.h"
#include "simd/kernel_id.h"

#define WORLD_REACH 40000u /* XIDs with a status on each side of the window's start */
#define WORLD_MULTIS 64u

struct world_spec {
    uint32_t xmin;
    uint32_t window;
    uint32_t running;
    bool overflowed;
    bool in_recovery;
    bool has_own;
    bool damaged; /* logs have gaps and corrupt entries, so that lookups can fault */
};

struct world {
    struct rng rng;
    struct snapshot snapshot;
    struct xact_logs logs;
    struct reader reader;
    struct model_cluster *cluster;
    struct model_backend backend;
    uint32_t own_xids[3];
    struct combo_command combos[4];
    bool has_clog_page[4];
    struct slru_segment offsets_segment, members_segment;
    struct guarded {
        void *mapping;
        size_t bytes;
    } mappings[16];
    size_t mapping_count;
};

/* Cycles through windows from empty to 2^31 wide, on both sides of the wrap and across it. */
struct world_spec world_spec_for(unsigned seed);

void world_make(struct world *world, struct world_spec spec, unsigned seed);
void world_free(struct world *world);

/* Mostly XIDs near the window, with its edges, listed ones, special ones and wild ones. */
uint32_t world_xid(struct world *world);

/* Zeroed memory whose last byte comes just before a page that may not be touched. */
void *guarded_alloc(struct guarded *guarded, size_t bytes);
void guarded_free(struct guarded *guarded);

static inline bool is_testable(struct kernel_id id)
{
    return isa_available(id.isa) && id.role != ROLE_CEILING;
}
