/* A reader-writer lock that behaves as PostgreSQL's LWLock does: it never spins, it sleeps, and is unfair. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* All zero is a free lock. */
struct lwlock {
    _Atomic uint32_t state;
    _Atomic uint32_t wakeups;
};

enum lwlock_mode {
    LWLOCK_SHARED,
    LWLOCK_EXCLUSIVE,
};

void lwlock_acquire(struct lwlock *lock, enum lwlock_mode mode);
bool lwlock_try(struct lwlock *lock, enum lwlock_mode mode);
void lwlock_release(struct lwlock *lock, enum lwlock_mode mode);
