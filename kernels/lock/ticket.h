/* A ticket lock: first come, first served, with every waiter watching one word. */
#pragma once

#include "lock/spin.h"

/* All zero is a free lock. */
struct ticket_lock {
    _Atomic unsigned next;
    _Atomic unsigned serving;
};

static inline void ticket_acquire(struct ticket_lock *lock)
{
    const unsigned ticket = atomic_fetch_add_explicit(&lock->next, 1, memory_order_relaxed);

    for (unsigned spins = 0; load_acquire(&lock->serving) != ticket;)
        spin_wait(&spins);
}

static inline void ticket_release(struct ticket_lock *lock)
{
    store_release(&lock->serving, load_relaxed(&lock->serving) + 1);
}
