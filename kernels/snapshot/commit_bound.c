#include "snapshot/commit_bound.h"

#include "snapshot/parts.h"

/* A status that cannot be read is taken for the worst. */
static inline bool may_have_committed(const struct status_source *source, uint32_t xid,
                                      enum xact_status status)
{
    return (status & XACT_COMMITTED) || (source->read == NULL && !clog_holds(source->clog, xid));
}

size_t commit_bound_bytes(const struct snapshot *snapshot)
{
    return round_up(sizeof(struct commit_bound) + listed_count(snapshot) * sizeof(uint32_t), 64);
}

struct bound_builder {
    struct commit_bound *bound;
    const struct status_source *source;
    uint32_t offset;
};

static inline void add_listed(void *target, uint32_t offset)
{
    struct bound_builder *builder = target;
    const uint32_t xid = builder->bound->xmin + offset;

    if (offset >= builder->offset)
        return;
    const enum xact_status status = source_status(builder->source, xid);

    if (may_have_committed(builder->source, xid, status))
        builder->offset = offset;
    else if (status != XACT_ABORTED)
        builder->bound->open[builder->bound->count++] = offset;
}

struct commit_bound *commit_bound_make(void *memory, const struct snapshot *snapshot,
                                       const struct status_source *source)
{
    struct commit_bound *bound = memory;
    struct bound_builder builder = {bound, source, snapshot_window(snapshot)};
    uint32_t kept = 0;

    bound->xmin = snapshot->xmin;
    bound->count = 0;
    each_listed(snapshot, add_listed, &builder);
    for (uint32_t i = 0; i < bound->count; i++)
        if (bound->open[i] < builder.offset)
            bound->open[kept++] = bound->open[i];
    bound->count = kept;
    atomic_init(&bound->offset, builder.offset);
    return bound;
}

bool commit_bound_confirm(struct commit_bound *bound, uint32_t taken, const struct status_source *source)
{
    const struct clog clog = *source->clog;
    uint32_t lowest = taken;

    /* The caller's reads of hints and statuses must come before those below. */
    atomic_thread_fence(memory_order_acquire);
    for (uint32_t i = 0; i < bound->count; i++) {
        const uint32_t offset = bound->open[i], xid = bound->xmin + offset;

        /* With no reader, an open XID is one that clog holds. */
        if (offset < lowest &&
            ((source->read == NULL ? clog_status(&clog, xid) : source_status(source, xid)) & XACT_COMMITTED))
            lowest = offset;
    }
    /* A racing thread may put back a higher bound. That is harmless, since each use is confirmed. */
    if (lowest < taken)
        atomic_store_explicit(&bound->offset, lowest, memory_order_relaxed);
    return lowest == taken;
}
