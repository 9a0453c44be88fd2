/* Answers the rules' questions as PostgreSQL does, from a struct scan whose thread_state is a model backend.
 */
#pragma once

#include "model/backend.h"
#include "page/scan.h"

ALWAYS_INLINE bool modelled_running(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;

    return model_running(scan->statuses.thread_state, scan->reader.snapshot, xid, fault);
}

ALWAYS_INLINE bool modelled_committed(const void *context, uint32_t xid, struct fault *fault)
{
    const struct scan *scan = context;

    return model_committed(scan->statuses.thread_state, xid, scan->reader.snapshot->xmin, fault);
}

ALWAYS_INLINE uint32_t modelled_updater(const void *context, uint32_t multi, struct fault *fault)
{
    return model_updater(((const struct scan *)context)->statuses.thread_state, multi, fault);
}

#define MODEL_ORACLE ((struct xact_oracle){modelled_running, modelled_committed, modelled_updater})
