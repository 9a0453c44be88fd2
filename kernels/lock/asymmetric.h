/*
 * A pair of fences, one free and one expensive. If one thread stores, calls light_fence() and loads, and
 * another stores, calls heavy_fence() and loads, then at least one of them sees the other's store.
 */
#pragma once

#include <linux/membarrier.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Must have succeeded in this process before the pair is relied on. A sandbox may forbid it. */
static inline bool heavy_fence_enable(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

static inline void light_fence(void)
{
    atomic_signal_fence(memory_order_seq_cst);
}

/* Interrupts each running thread of the process to make it fence. False if that failed. */
static inline bool heavy_fence(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}
