/* The Mellor-Crummey and Scott queue lock: first come, first served. Each waiter spins on its own node. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lock/spin.h"

/* Belongs to one thread from acquire to release. */
struct mcs_node {
    struct mcs_node *_Atomic next;
    _Atomic bool waiting;
};

/* All zero is a free lock. */
struct mcs_lock {
    struct mcs_node *_Atomic tail;
};

static inline void mcs_acquire(struct mcs_lock *lock, struct mcs_node *node)
{
    store_relaxed(&node->next, NULL);
    struct mcs_node *before = atomic_exchange_explicit(&lock->tail, node, memory_order_acq_rel);

    if (before == NULL)
        return;
    store_relaxed(&node->waiting, true);
    store_release(&before->next, node);
    for (unsigned spins = 0; load_acquire(&node->waiting);)
        spin_wait(&spins);
}

static inline void mcs_release(struct mcs_lock *lock, struct mcs_node *node)
{
    struct mcs_node *next = load_acquire(&node->next);
    struct mcs_node *last = node;

    if (next == NULL && atomic_compare_exchange_strong_explicit(&lock->tail, &last, NULL,
                                                                memory_order_release, memory_order_relaxed))
        return;
    for (unsigned spins = 0; (next = load_acquire(&node->next)) == NULL;)
        spin_wait(&spins);
    store_release(&next->waiting, false);
}
