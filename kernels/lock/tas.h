/* A test-and-set spinlock. Waiters only read, so they leave the holder's line alone until it is free. */
#pragma once

#include <stdbool.h>

#include "lock/spin.h"

/* All zero is a free lock. */
struct tas_lock {
    _Atomic unsigned held;
};

static inline bool tas_try(struct tas_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, 1, memory_order_acquire);
}

static inline void tas_acquire(struct tas_lock *lock)
{
    for (unsigned spins = 0; !tas_try(lock);)
        while (load_relaxed(&lock->held))
            spin_wait(&spins);
}

static inline void tas_release(struct tas_lock *lock)
{
    store_release(&lock->held, 0);
}
