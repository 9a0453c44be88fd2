#include "simd/isa.h"

#include <stdio.h>
#include <string.h>

#if defined(__aarch64__)
#include <sys/auxv.h>
#include <sys/prctl.h>
#endif

/* Filled in before main(), then only read. */
static struct {
    bool available[ISA_COUNT];
    enum isa preferred;
    bool gathers_fast;
} cpu;

#if defined(__x86_64__)
/* The Downfall microcode makes gathers several times slower, and only the OS knows whether it is loaded. */
static bool gathers_throttled(void)
{
    FILE *file = fopen("/sys/devices/system/cpu/vulnerabilities/gather_data_sampling", "re");
    char state[32] = "";

    if (file == NULL)
        return true;
    const bool unthrottled = fgets(state, sizeof state, file) != NULL &&
                             (strstr(state, "Not affected") != NULL || strstr(state, "Vulnerable") != NULL);

    fclose(file);
    return !unthrottled;
}

__attribute__((constructor)) static void detect(void)
{
    __builtin_cpu_init();
    cpu.available[ISA_SCALAR] = true;
    cpu.available[ISA_AVX2] = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                              __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    cpu.available[ISA_AVX512] = cpu.available[ISA_AVX2] && __builtin_cpu_supports("avx512f") &&
                                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                                __builtin_cpu_supports("avx512vl");
    cpu.preferred = cpu.available[ISA_AVX512] ? ISA_AVX512 : cpu.available[ISA_AVX2] ? ISA_AVX2 : ISA_SCALAR;
    cpu.gathers_fast = __builtin_cpu_is("intel") && !gathers_throttled();
}
#else
__attribute__((constructor)) static void detect(void)
{
    const unsigned long features = getauxval(AT_HWCAP);

    cpu.available[ISA_SCALAR] = true;
    cpu.available[ISA_NEON] = true;
    cpu.available[ISA_SVE] = features & HWCAP_SVE;
    cpu.available[ISA_LSE] = features & HWCAP_ATOMICS;
    /* At 128 bits SVE is no wider than NEON, and its predicates and gathers cost more. */
    cpu.preferred =
        cpu.available[ISA_SVE] && (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) > 16 ? ISA_SVE : ISA_NEON;
    cpu.gathers_fast = cpu.preferred == ISA_SVE;
}
#endif

const char *isa_name(enum isa isa)
{
    static const char *const names[ISA_COUNT] = {"scalar", "avx2", "avx512", "neon", "sve", "lse"};

    return names[isa];
}

bool isa_available(enum isa isa)
{
    return cpu.available[isa];
}

enum isa isa_preferred(void)
{
    return cpu.preferred;
}

bool cpu_gathers_fast(void)
{
    return cpu.gathers_fast;
}

bool kernel_is_limit(struct kernel_id id)
{
    return strncmp(id.name, "limit-", strlen("limit-")) == 0;
}
