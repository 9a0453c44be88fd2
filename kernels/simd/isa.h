/* Instruction sets, and what this CPU makes of them. */
#pragma once

#include <stdbool.h>

/* Within an architecture, a later one is wider. */
enum isa {
    ISA_SCALAR,
    ISA_AVX2,
    ISA_AVX512,
    ISA_NEON,
    ISA_SVE,
    ISA_LSE, /* Arm's single-instruction atomics; not a vector set */
    ISA_COUNT,
};

const char *isa_name(enum isa isa);

/* Whether the CPU has it and the OS saves its registers. */
bool isa_available(enum isa isa);

/* The vector set that `auto` kernels use here. */
enum isa isa_preferred(void);

/* Whether a gather instruction beats one load per lane here. */
bool cpu_gathers_fast(void);

/* What every family's table says of a kernel. */
struct kernel_id {
    const char *name;
    enum isa isa;
};

/* Names that start with "limit-" are hardware ceilings, whose answers mean nothing. */
bool kernel_is_limit(struct kernel_id id);

/* Expands X(stem_ISA) for each vector set in this build. */
#if defined(__x86_64__)
#define EACH_VECTOR_ISA(X, stem) X(stem##_avx2) X(stem##_avx512)
#else
#define EACH_VECTOR_ISA(X, stem) X(stem##_neon) X(stem##_sve)
#endif
#define EACH_ISA(X, stem) X(stem##_scalar) EACH_VECTOR_ISA(X, stem)

/* Of the builds of one kernel text, the one for isa_preferred(). */
#if defined(__x86_64__)
#define PREFERRED_BUILD(stem)                                                                                \
    (isa_preferred() == ISA_AVX512 ? &stem##_avx512                                                          \
     : isa_preferred() == ISA_AVX2 ? &stem##_avx2                                                            \
                                   : &stem##_scalar)
#else
#define PREFERRED_BUILD(stem) (isa_preferred() == ISA_SVE ? &stem##_sve : &stem##_neon)
#endif
