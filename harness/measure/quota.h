/* What the kernel will let this process have. root is "" but in tests, where it holds proc/ and sys/. */
#pragma once

#include <stdint.h>

/* Bytes that it can still take without swapping, or passing a cgroup's or ulimit's cap. */
uint64_t quota_memory_bytes(const char *root);

/* How many CPUs' worth of time its cgroups allow; 0 for no limit. */
double quota_cpus(const char *root);
