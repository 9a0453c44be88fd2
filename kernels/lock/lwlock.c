/*
 * Invariant: a waiter sleeps only after it has queued and then seen the lock still taken, so a later release
 * finds it. Sleeping without that second try would miss a release that came just before the queueing.
 *
 * A release wakes one writer or else all readers, and no further release wakes anyone until one of them has
 * run.
 */
#include "lock/lwlock.h"

#include <semaphore.h>

#include "base/compiler.h"
#include "lock/race.h"
#include "lock/spin.h"

#define EXCLUSIVE (1u << 24)
#define HOLDERS (2 * EXCLUSIVE - 1)
#define QUEUE_LOCKED (1u << 28)
#define WAKING (1u << 29)
#define WAITERS (1u << 30)
#define BACK_OFF_SPINS 8u

/* Lives on the waiting thread's stack. */
struct lwlock_waiter {
    struct lwlock_waiter *next;
    sem_t wake;
    enum lwlock_mode mode; /* in a queue */
    void *argument;        /* in a group */
};

static uint32_t holder_bits(enum lwlock_mode mode)
{
    return mode == LWLOCK_EXCLUSIVE ? EXCLUSIVE : 1;
}

ALWAYS_INLINE bool attempt(struct lwlock *lock, enum lwlock_mode mode)
{
    const uint32_t conflicts = mode == LWLOCK_EXCLUSIVE ? HOLDERS : EXCLUSIVE;
    uint32_t state = load_relaxed(&lock->state);

    while (!(state & conflicts))
        if (atomic_compare_exchange_weak(&lock->state, &state, state + holder_bits(mode)))
            return true;
    return false;
}

/*
 * The server holds its locks for longer than the model does. A backend that finds one busy therefore waits
 * longer, while the holder runs on with the cache lines to itself. Without this pause, two threads would
 * exchange every shared line on every operation, and the model would be slower than the server.
 */
static void back_off(void)
{
    for (unsigned spins = 0; spins < BACK_OFF_SPINS;)
        spin_wait(&spins);
}

static void sleep_until_woken(struct lwlock_waiter *self)
{
    while (sem_wait(&self->wake) != 0)
        continue; /* a signal arrived */
}

static void wake_all(struct lwlock_waiter *list)
{
    while (list != NULL) {
        struct lwlock_waiter *waiter = list;

        list = list->next; /* once woken, the waiter is gone */
        sem_post(&waiter->wake);
    }
}

static void lock_queue(struct lwlock *lock)
{
    for (unsigned spins = 0; atomic_fetch_or(&lock->state, QUEUE_LOCKED) & QUEUE_LOCKED;)
        while (load_relaxed(&lock->state) & QUEUE_LOCKED)
            spin_wait(&spins);
}

static void unlock_queue(struct lwlock *lock, uint32_t flags)
{
    uint32_t state = load_relaxed(&lock->state);

    flags |= lock->last != NULL ? WAITERS : 0;
    while (!atomic_compare_exchange_weak(&lock->state, &state, (state & ~(QUEUE_LOCKED | WAITERS)) | flags))
        continue;
}

static void enqueue(struct lwlock *lock, struct lwlock_waiter *self)
{
    lock_queue(lock);
    self->next = self;
    if (lock->last != NULL) {
        self->next = lock->last->next;
        lock->last->next = self;
    }
    lock->last = self;
    unlock_queue(lock, 0);
}

static void unlink_after(struct lwlock *lock, struct lwlock_waiter *before)
{
    const struct lwlock_waiter *waiter = before->next;

    before->next = waiter->next;
    if (waiter == lock->last)
        lock->last = waiter == before ? NULL : before;
}

/* Returns false if a release has already taken the waiter off the queue. */
static bool dequeue(struct lwlock *lock, const struct lwlock_waiter *self)
{
    lock_queue(lock);
    struct lwlock_waiter *before = lock->last;

    while (before != NULL && before->next != self)
        before = before->next == lock->last ? NULL : before->next;
    if (before != NULL)
        unlink_after(lock, before);
    unlock_queue(lock, 0);
    return before != NULL;
}

NEVER_INLINE static void wake_next(struct lwlock *lock)
{
    struct lwlock_waiter *woken = NULL;

    lock_queue(lock);
    for (struct lwlock_waiter *before = lock->last; before != NULL;) {
        struct lwlock_waiter *waiter = before->next;
        const bool is_writer = waiter->mode == LWLOCK_EXCLUSIVE;
        const bool is_last = waiter == lock->last;

        if (is_writer && woken != NULL) {
            before = is_last ? NULL : waiter;
            continue;
        }
        unlink_after(lock, before);
        waiter->next = woken;
        woken = waiter;
        if (is_writer || is_last)
            break;
    }
    unlock_queue(lock, woken != NULL ? WAKING : 0);
    RACE_POINT();
    wake_all(woken);
}

NEVER_INLINE static void acquire_slowly(struct lwlock *lock, enum lwlock_mode mode)
{
    struct lwlock_waiter self = {.mode = mode};
    bool acquired = false;

    back_off();
    sem_init(&self.wake, 0, 0);
    while (!acquired) {
        RACE_POINT();
        enqueue(lock, &self);
        RACE_POINT();
        acquired = attempt(lock, mode);
        if (acquired && dequeue(lock, &self))
            break;
        sleep_until_woken(&self);
        atomic_fetch_and(&lock->state, ~WAKING);
        acquired = acquired || attempt(lock, mode);
    }
    sem_destroy(&self.wake);
}

bool lwlock_try(struct lwlock *lock, enum lwlock_mode mode)
{
    return attempt(lock, mode);
}

void lwlock_acquire(struct lwlock *lock, enum lwlock_mode mode)
{
    if (UNLIKELY(!attempt(lock, mode)))
        acquire_slowly(lock, mode);
}

void lwlock_release(struct lwlock *lock, enum lwlock_mode mode)
{
    const uint32_t state = atomic_fetch_sub(&lock->state, holder_bits(mode)) - holder_bits(mode);

    if (UNLIKELY((state & ~QUEUE_LOCKED) == WAITERS))
        wake_next(lock);
}

static void lead_group(struct lwlock *lock, struct lwlock_group *group, lwlock_work_fn *work)
{
    RACE_POINT();
    lwlock_acquire(lock, LWLOCK_EXCLUSIVE);
    struct lwlock_waiter *members = atomic_exchange(&group->newest, NULL);

    for (const struct lwlock_waiter *member = members; member != NULL; member = member->next)
        work(member->argument);
    lwlock_release(lock, LWLOCK_EXCLUSIVE);
    wake_all(members);
}

void lwlock_join_group(struct lwlock *lock, struct lwlock_group *group, lwlock_work_fn *work, void *argument)
{
    struct lwlock_waiter self = {.argument = argument};
    struct lwlock_waiter *newest = load_relaxed(&group->newest);

    sem_init(&self.wake, 0, 0);
    do
        self.next = newest;
    while (!atomic_compare_exchange_weak(&group->newest, &newest, &self));
    if (newest == NULL)
        lead_group(lock, group, work);
    else
        sleep_until_woken(&self);
    sem_destroy(&self.wake);
}
