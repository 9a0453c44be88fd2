#include "vacuum/rivals.h"

const struct vacuum_kernel *const vacuum_kernels[] = {VACUUM_RIVALS(KERNEL_ROW)};
const size_t vacuum_kernel_count = COUNT_OF(vacuum_kernels);
