/* Snapshot kernels: rival ways to ask whether XIDs count as running. */
#pragma once

#include "mvcc/snapshot.h"
#include "simd/isa.h"

struct model_backend;

struct prepared_snapshot {
    const struct snapshot *snapshot;
};
