/*
 * Invariant: a sleeper has set WAITERS and then seen the lock still taken, and whoever frees the lock after
 * that bumps `wakeups`. A sleeper that read `wakeups` after its last try could miss that bump for ever.
 */
#include "lock/lwlock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXCLUSIVE (1u << 24)
#define HOLDERS (2 * EXCLUSIVE - 1)
#define WAITERS (1u << 30)

static uint32_t holder_bits(enum lwlock_mode mode)
{
    return mode == LWLOCK_EXCLUSIVE ? EXCLUSIVE : 1;
}

bool lwlock_try(struct lwlock *lock, enum lwlock_mode mode)
{
    const uint32_t conflicts = mode == LWLOCK_EXCLUSIVE ? HOLDERS : EXCLUSIVE;
    uint32_t state = atomic_load(&lock->state);

    while (!(state & conflicts))
        if (atomic_compare_exchange_weak(&lock->state, &state, state + holder_bits(mode)))
            return true;
    return false;
}

void lwlock_acquire(struct lwlock *lock, enum lwlock_mode mode)
{
    while (!lwlock_try(lock, mode)) {
        const uint32_t seen = atomic_load(&lock->wakeups);

        atomic_fetch_or(&lock->state, WAITERS);
        if (lwlock_try(lock, mode))
            return;
        syscall(SYS_futex, &lock->wakeups, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    }
}

void lwlock_release(struct lwlock *lock, enum lwlock_mode mode)
{
    if (atomic_fetch_sub(&lock->state, holder_bits(mode)) - holder_bits(mode) != WAITERS)
        return;
    atomic_fetch_and(&lock->state, ~WAITERS);
    atomic_fetch_add(&lock->wakeups, 1);
    syscall(SYS_futex, &lock->wakeups, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
