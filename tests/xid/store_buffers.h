/*
 * Included before every file of one build of the managers. It sends the leases' atomic accesses and fences to
 * fences.c, which simulates CPUs whose stores wait in a buffer.
 */
#pragma once

#include <stddef.h>
#include <unistd.h>

#include "lock/spin.h"

/* Returns `value`, into which it has loaded. */
void *simulated_load(void *value, const void *from, size_t bytes);
void simulated_store(void *to, const void *value, size_t bytes);
/* Comes before a read-modify-write, which then works on memory itself. */
void simulated_bus_lock(void);
void simulated_fence(const char *file, int line);
long simulated_membarrier(int command);
void simulated_spin(void);

#undef load_relaxed
#undef load_acquire
#undef store_relaxed
#undef store_release
#undef atomic_fetch_add_explicit
#undef atomic_fetch_sub_explicit
#undef atomic_fetch_or_explicit

#define VALUE_TYPE(atomic) __typeof__((void)0, *(atomic))
#define load_relaxed(from)                                                                                   \
    (*(VALUE_TYPE(from) *)simulated_load(&(VALUE_TYPE(from)){0}, from, sizeof(VALUE_TYPE(from))))
#define load_acquire load_relaxed
#define store_relaxed(to, value) simulated_store(to, &(VALUE_TYPE(to)){value}, sizeof(VALUE_TYPE(to)))
#define store_release store_relaxed
#define atomic_fetch_add_explicit(to, value, order) (simulated_bus_lock(), atomic_fetch_add(to, value))
#define atomic_fetch_sub_explicit(to, value, order) (simulated_bus_lock(), atomic_fetch_sub(to, value))
#define atomic_fetch_or_explicit(to, value, order) (simulated_bus_lock(), atomic_fetch_or(to, value))
#define full_fence() simulated_fence(__FILE__, __LINE__)
#define syscall(number, command, flags, cpu) simulated_membarrier(command)
#define spin_wait(spins) (++*(spins), simulated_spin())
